#include "mpi_shim/thread_races/thread_clocks.hpp"

#include <algorithm>
#include <numeric>

namespace mpisim::threads {

void ThreadClocks::learn(Clock& clock, const Clock& other) {
  if (clock.size() < other.size()) clock.resize(other.size());
  for (std::size_t thread = 0; thread < other.size(); ++thread)
    clock[thread] = std::max(clock[thread], other[thread]);
}

ThreadClocks::Clock& ThreadClocks::clockOf(ThreadId thread) {
  if (thread >= threads_.size()) threads_.resize(thread + 1);
  Clock& clock = threads_[thread];
  if (thread >= clock.size()) clock.resize(thread + 1);
  clock[thread] = std::max(clock[thread], 1U);
  return clock;
}

void ThreadClocks::start(ThreadId parent, ThreadId child) {
  clockOf(std::max(parent, child));
  learn(clockOf(child), clockOf(parent));
  ++clockOf(parent)[parent];
}

void ThreadClocks::release(ThreadId thread, Address object) {
  const bool hasRoom = objects_.size() < kMostObjects || objects_.contains(object);
  learn(objects_[hasRoom ? object : kOverflow], clockOf(thread));
  ++clockOf(thread)[thread];
}

ThreadClocks::Renumbering::Renumbering(ThreadClocks& clocks, std::span<const ThreadId> parties)
    : clocks_(clocks) {
  for (const ThreadId party : parties) clocks.clockOf(party);
  threads_.resize(clocks.threads_.size());
  for (ThreadId thread = 0; thread < threads_.size(); ++thread) {
    if (!std::ranges::binary_search(parties, thread)) clocks.threads_[thread].clear();
    Steps& steps = threads_[thread];
    for (const ThreadId party : parties) {
      if (party == thread) continue;
      steps.known.push_back(numberIn(clocks.threads_[party], thread));
      steps.knownToAll = std::min(steps.knownToAll, steps.known.back());
    }
    for (const auto& object : clocks.objects_) steps.known.push_back(numberIn(object.second, thread));
    std::ranges::sort(steps.known);
    steps.numbers.resize(steps.known.size() + 1);
  }
}

std::size_t ThreadClocks::Renumbering::Steps::indexOf(std::uint32_t number) const {
  return std::ranges::lower_bound(known, number) - known.begin();
}

bool ThreadClocks::Renumbering::keep(Epoch epoch) {
  Steps& steps = threads_[epoch.thread];
  if (epoch.number <= steps.knownToAll) return false;
  steps.numbers[steps.indexOf(epoch.number)] = 1;
  return true;
}

void ThreadClocks::Renumbering::apply() {
  for (Steps& steps : threads_) {
    steps.numbers.back() = 1;
    std::partial_sum(steps.numbers.begin(), steps.numbers.end(), steps.numbers.begin());
  }
  const auto renumber = [&](Clock& clock, ThreadId owner) {
    for (ThreadId thread = 0; thread < clock.size(); ++thread)
      clock[thread] = thread == owner ? 0 : threads_[thread].numberOf(clock[thread]);
    // A thread's first epoch needs no saying.
    if (owner != kNoThread && threads_[owner].numbers.back() > 1)
      clocks_.clockOf(owner)[owner] = threads_[owner].numbers.back();
    while (!clock.empty() && clock.back() == 0) clock.pop_back();
  };
  for (ThreadId thread = 0; thread < threads_.size(); ++thread) {
    renumber(clocks_.threads_[thread], thread);
  }
  for (auto object = clocks_.objects_.begin(); object != clocks_.objects_.end();) {
    renumber(object->second, kNoThread);
    object = object->second.empty() ? clocks_.objects_.erase(object) : std::next(object);
  }
}

void ThreadClocks::pack(std::vector<std::uint64_t>& into) const {
  const auto packClock = [&](const Clock& clock) {
    into.push_back(clock.size());
    into.insert(into.end(), clock.begin(), clock.end());
  };
  into.insert(into.end(), {threads_.size(), objects_.size()});
  for (const Clock& clock : threads_) packClock(clock);
  for (const auto& [object, clock] : objects_) {
    into.push_back(object);
    packClock(clock);
  }
}

void ThreadClocks::unpack(WordReader& from) {
  const auto unpackClock = [&](Clock& clock) {
    clock.resize(from.next());
    for (std::uint32_t& number : clock) number = from.next();
  };
  threads_.resize(from.next());
  objects_.clear();
  const std::size_t objects = from.next();
  for (Clock& clock : threads_) unpackClock(clock);
  while (objects_.size() < objects) unpackClock(objects_[from.next()]);
}

}  // namespace mpisim::threads
