#include "simcore/ranks/thread_stacks.hpp"

#include <algorithm>
#include <utility>

#include "simcore/ranks/rank_process.hpp"
#include "simcore/ranks/thread_machine.hpp"
#include "simcore/ranks/thread_storage.hpp"

namespace mpisim::this_rank {
namespace {

// mpisim's own calls run on the same stack.
constexpr std::size_t kRoomForMpisim = 256 * kKiB;
// A gap makes an overflow fault, and costs one of the mappings of which the kernel allows 65,530.
constexpr int kMostRanksWithGaps = 512;

std::vector<ThreadStack>& threadStacks() { return threads.stacks->byThread; }

// Empty if there is no room.
Range mapStack(std::size_t size, int worldSize) {
  const std::size_t share = roundDown(std::min(addressMap().threadStacks.size() / worldSize, kTiB), kMiB);
  const Address first = addressMap().threadStacks.begin + id() * share;
  Address used = first;
  for (const ThreadStack& stack : threadStacks()) used = std::max(used, stack.whole.end);
  const Address begin = used + (worldSize <= kMostRanksWithGaps ? kMiB + machine::pageSize() : 0);
  if (size > share || begin + size > first + share) return {};
  pages::map({begin, begin + size});
  return {begin, begin + size};
}

}  // namespace

bool addThread(std::uint32_t thread, std::size_t stackSize, int worldSize, void (*start)()) {
  anyRankHadThreads = true;
  if (threads.stacks == nullptr) threads.stacks = new ThreadStacks{{{.storage = machine::threadStorage()}}};
  if (thread >= threadStacks().size()) threadStacks().resize(thread + 1);
  ThreadStack& stack = threadStacks()[thread];
  const std::size_t size = roundUp(std::min(stackSize, kTiB) + kRoomForMpisim, machine::pageSize());
  if (stack.whole.size() < size) {
    const Range larger = mapStack(size, worldSize);
    if (larger.size() == 0) {
      refuseIfMapIsTooNarrow(size);
      return false;
    }
    stack.whole = larger;
  }
  stack.pointer = machine::prepareStack(stack.whole.end, start);
  stack.storage = makeThreadStorage();
  return true;
}

void removeThread(std::uint32_t thread) {
  ThreadStack& stack = threadStacks()[thread];
  stack.pointer = 0;
  freeThreadStorage(std::exchange(stack.storage, 0));
}

void switchToThread(std::uint32_t thread) {
  const auto floatingPoint = machine::FloatingPointState::takeOut();
  ThreadStack& from = threadStacks()[std::exchange(threads.running, thread)];
  ThreadStack& to = threadStacks()[thread];
  machine::setThreadStorage(to.storage);
  machine::switchStacks(from.pointer, std::exchange(to.pointer, 0));
  floatingPoint.putBack();
}

Range localsOfThread(std::uint32_t thread) { return threadLocalsIn(threadStacks()[thread].storage); }

std::vector<Address> backtraceOfThread(std::uint32_t thread) {
  std::vector<Address> frames;
  if (const Address pointer = threadStacks()[thread].pointer) {
    machine::mpisimCallAsIfOnStack(
        &frames, [](void* result) { *static_cast<std::vector<Address>*>(result) = backtrace(); }, pointer);
  }
  return frames;
}

void callOnOwnStack(void (*function)()) {
  machine::setThreadStorage(threadStacks().front().storage);
  machine::mpisimVisitStack(function, threadStacks().front().pointer,
                            threadStacks()[threads.running].pointer);
  threadStacks()[threads.running].pointer = 0;
  machine::setThreadStorage(threadStacks()[threads.running].storage);
}

void leaveThread() {
  if (threads.running != 0) machine::setThreadStorage(threadStacks().front().storage);
}

}  // namespace mpisim::this_rank
