// A verdict of `check` is about the program as it is, so there nothing is folded.
#include <csignal>
#include <cstdlib>

#include "mpi_shim/skeleton/folded_memory.hpp"
#include "simcore/base/engine_scope.hpp"
#include "simcore/protocol/port.hpp"
#include "simcore/ranks/metering.hpp"
#include "simcore/ranks/rank_process.hpp"

#pragma GCC visibility push(default)
#include "mpi_shim/skeleton/mpisim.h"
#pragma GCC visibility pop

namespace mpisim::shim {
namespace {

FoldedMemory* foldedMemory = nullptr;

// Its tables are the engine's.
template <class Use>
auto withFoldedMemory(Use use) {
  const EngineScope scope;
  if (foldedMemory == nullptr) foldedMemory = new FoldedMemory;
  return use(*foldedMemory);
}

void* foldedBlock(Address block, std::size_t size) {
  if (block == 0) refuseIfMapIsTooNarrow();
  if (block != 0) metering.addFoldedBytes(static_cast<std::int64_t>(size));
  return reinterpret_cast<void*>(block);
}

}  // namespace
}  // namespace mpisim::shim

using namespace mpisim;
using namespace mpisim::shim;

void* mpisim_folded_malloc(std::size_t size) {
  if (port::exploring()) return std::malloc(size);
  return foldedBlock(
      withFoldedMemory([&](FoldedMemory& memory) { return memory.allocate(this_rank::id(), size); }), size);
}

void* mpisim_partly_folded_malloc(std::size_t size, const std::size_t* offsets, int ranges) {
  std::vector<Range> folded;
  for (int index = 0; index < ranges; ++index, offsets += 2) {
    if (offsets[0] > offsets[1] || offsets[1] > size) {
      port::refuse("mpisim_partly_folded_malloc needs ranges within its " + std::to_string(size) +
                       " bytes, not " + std::to_string(offsets[0]) + " to " + std::to_string(offsets[1]),
                   {reinterpret_cast<Address>(__builtin_return_address(0)), 0});
    }
    folded.push_back({offsets[0], offsets[1]});
  }
  if (port::exploring()) return std::malloc(size);
  return foldedBlock(withFoldedMemory([&](FoldedMemory& memory) {
                       return memory.allocatePartly(this_rank::id(), size, folded);
                     }),
                     size);
}

void mpisim_folded_free(void* block) {
  if (!addressMap().folded.contains(block)) return std::free(block);
  const std::optional<std::size_t> size = withFoldedMemory([&](FoldedMemory& memory) {
    return memory.release(this_rank::id(), reinterpret_cast<Address>(block));
  });
  if (!size) this_rank::crash(CrashCause::InvalidFree, SIGABRT);
  metering.addFoldedBytes(-static_cast<std::int64_t>(*size));
}
