// What the shim and its libc ask of the host.
#include <algorithm>

#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/fibers.hpp"
#include "simcore/ranks/rank_process.hpp"
#include "simcore/ranks/thread_stacks.hpp"
#include "simcore/ranks/unset_memory.hpp"

namespace mpisim::this_rank {

void scrubDeadStack() {
  // Deeper than this, the engine leaves nothing behind.
  constexpr std::size_t kDepth = 32 * kKiB;
  const Address floor = addressMap().threadStacks.contains(machine::stackPointer()) ? runningStack().begin
                                                                                    : residence->stackFloor();
  machine::mpisimZeroDeadStack(std::max(floor, machine::stackPointer() - kDepth));
}

void* mpiStateOf(RankId rank) {
  if (fibers != nullptr) fibers->memory().bringIn(rank);
  return mpiState;
}

std::vector<Address> backtrace() { return residence->ownBacktrace(); }

Address siteFor(Address address) { return residence->siteFor(address); }
Address addressOfSite(Address site) { return residence->addressOfSite(site); }
Address siteOfCall(Address returnAddress) { return residence->siteOfCall(returnAddress); }

Region regionAround(const void* address) {
  if (threads.running != 0) [[unlikely]] {
    const Range stack = runningStack();
    if (stack.contains(address)) return {Storage::Stack, stack.begin, stack.end};
    if (ownStack().contains(address)) return {};
  }
  return residence->regionAround(reinterpret_cast<Address>(address));
}

Range ownStack() { return residence->wholeStack(); }

RankId id() { return residence->current; }

void* allocate(std::size_t size, std::size_t alignment, std::uint8_t fill, Address site) {
  return residence->programHeap->allocate(id(), {size, alignment, fill, site});
}

void* allocateForShim(std::size_t size, std::size_t alignment) {
  return residence->shimHeap->allocate(id(), {size, alignment});
}

bool release(void* block, Address site) {
  const auto address = reinterpret_cast<Address>(block);
  return residence->heapAround(address).release(id(), address, site);
}

bool resize(void* block, std::size_t size, std::uint8_t fill, Address site) {
  const auto address = reinterpret_cast<Address>(block);
  return residence->heapAround(address).resize(id(), address, {.size = size, .fill = fill, .site = site});
}

void verifyHeap() {
  if (residence->programHeap != nullptr) residence->programHeap->verify(id());
}

std::uint8_t experimentalFillFor(Address site) {
  const EngineScope scope;
  fillExperiment->seenSites.insert(site);
  return fillExperiment->chosenSites.contains(site) ? fillExperiment->fill : unsetFill;
}

void exposeMemoryToKernel() {
  const EngineScope scope;
  fibers->memory().data().exposeToKernel();
}

void unprotectLibraries() {
  if (fibers != nullptr) fibers->memory().data().unprotectLibraries();
}

void end(int status) {
  residence->exitRank(status);
  __builtin_trap();
}

void crash(CrashCause cause, int signal, std::string_view detail, const Region& block) {
  residence->crashRank(cause, signal, detail, block);
  __builtin_trap();
}

}  // namespace mpisim::this_rank
