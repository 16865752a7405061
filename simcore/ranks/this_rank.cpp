// What the shim and its libc ask of the host.
#include <algorithm>

#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/fibers.hpp"
#include "simcore/ranks/rank_process.hpp"
#include "simcore/ranks/unset_memory.hpp"
#include "simcore/ranks/unwinding.hpp"

namespace mpisim::this_rank {

void scrubDeadStack() {
  // Deeper than this, the engine leaves nothing behind.
  constexpr std::size_t kDepth = 32 * kKiB;
  const Address floor =
      fibers->running() < 0 ? ~Address{} : fibers->memory().stacks().floor(fibers->running());
  machine::mpisimZeroDeadStack(std::max(floor, machine::stackPointer() - kDepth));
}

void* mpiStateOf(RankId rank) {
  fibers->memory().data().bringIn(rank);
  return mpiState;
}

std::vector<Address> backtrace() { return unwindStack(); }

Region regionAround(const void* address) {
  return fibers->memory().regionAround(id(), reinterpret_cast<Address>(address));
}

RankId id() { return fibers->current(); }

void* allocate(std::size_t size, std::size_t alignment, std::uint8_t fill, Address site) {
  return fibers->memory().programHeap().allocate(id(), {size, alignment, fill, site});
}

void* allocateForShim(std::size_t size, std::size_t alignment) {
  return fibers->memory().shimHeap().allocate(id(), {size, alignment});
}

bool release(void* block, Address site) {
  const auto address = reinterpret_cast<Address>(block);
  return fibers->memory().heapAround(address).release(id(), address, site);
}

bool resize(void* block, std::size_t size, std::uint8_t fill, Address site) {
  const auto address = reinterpret_cast<Address>(block);
  return fibers->memory().heapAround(address).resize(id(), address,
                                                     {.size = size, .fill = fill, .site = site});
}

void verifyHeap() { fibers->memory().programHeap().verify(id()); }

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
  if (status != 0) fibers->noteQuietFault();
  fibers->endRunningRank(Stop::Exited, status);
}

void crash(CrashCause cause, int signal, std::string_view detail, const Region& block) {
  fibers->noteQuietFault();
  fibers->crashRunningRank(cause, signal, detail, block);
}

}  // namespace mpisim::this_rank
