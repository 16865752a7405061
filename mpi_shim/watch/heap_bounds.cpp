#include "mpi_shim/watch/heap_bounds.hpp"

#include <fmt/core.h>

#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/rank_process.hpp"

namespace mpisim::shim {
namespace {

using this_rank::Region;
using this_rank::Storage;

// A compiler may load a whole vector for the sake of some elements, where that cannot fault.
bool isHarmlessOverRead(const Accesses& access, Range block) {
  constexpr std::size_t kSmallestVector = 16;
  if (access.size < kSmallestVector || (!access.mayBeWider && access.certainty != Certainty::Doubtful))
    return false;
  return access.first < roundUp(block.end, machine::kCacheLine) &&
         access.firstRange().end > roundDown(block.begin, machine::kCacheLine);
}

[[noreturn, gnu::cold]] void stopAt(const Accesses& access, const Region& region) {
  CrashCause cause =
      access.first < region.begin ? CrashCause::AccessBeforeBlock : CrashCause::AccessBehindBlock;
  if (region.storage == Storage::FreedHeap) {
    cause = region.freedAt != 0 ? CrashCause::AccessAfterFree : CrashCause::AccessOutsideBlocks;
  }
  const EngineScope scope;
  const auto offset = static_cast<std::ptrdiff_t>(access.first - region.begin);
  std::string detail = fmt::format("{} {} byte{}", access.access == Access::Writes ? "wrote" : "read",
                                   access.size, access.size == 1 ? "" : "s");
  if (region.storage == Storage::Heap) detail += fmt::format(" at offset {}", offset);
  this_rank::crash(cause, SIGABRT, detail, region);
}

}  // namespace

Range checkHeapBounds(const Accesses& access) {
  if (access.first < addressMap().rankHeap.begin) return {0, addressMap().rankHeap.begin};
  if (access.first >= addressMap().rankHeap.end) return {addressMap().rankHeap.end, ~Address{} >> 1};
  const Region region = this_rank::regionAround(reinterpret_cast<const void*>(access.first));
  // The heap is damaged, or the access is about to fault.
  if (region.storage == Storage::Unknown) return {};
  const Range block{region.begin, region.end};
  if (region.storage != Storage::Heap) stopAt(access, region);
  const bool inside = block.contains(access.first) && access.firstRange().end <= block.end;
  if (!inside && !isHarmlessOverRead(access, block)) stopAt(access, region);
  return block;
}

}  // namespace mpisim::shim
