#include "mpi_shim/misuse/freed_buffers.hpp"

#include "simcore/base/engine_scope.hpp"
#include "simcore/link/source_lines.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {

Mistake withFreeingPlace(Mistake mistake, const void* address) {
  const this_rank::Region region = this_rank::regionAround(address);
  if (region.storage != this_rank::Storage::FreedHeap || region.freedAt == 0) return mistake;
  if ((EngineScope(), sourceLineOf(region.freedAt).line) == 0) return mistake;
  if (mistake.places.empty()) mistake.places.push_back(here());
  mistake.places.push_back({{port::rank()}, {region.freedAt}, "", "freed it here"});
  return mistake;
}

}  // namespace mpisim::shim
