#include "mpi_shim/rma/pending_use.hpp"

#include "mpi_shim/rma/window.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {

std::uint64_t PendingUse::batch() const {
  return deriveContext(reinterpret_cast<Address>(this), port::rank()) | 1U;
}

void PendingUse::begin(const Buffer& buffer, Access access, const Origin& call) {
  for (const Window* window : livingWindows()) {
    std::vector<ResourceAccess> accesses = window->own->describeBuffer(buffer, buffer.bytes(), access, call);
    if (accesses.empty()) continue;
    for (ResourceAccess& each : accesses) each.batch = batch();
    resources_.push_back(accesses[0].resource);
    port::access(accesses);
  }
}

PendingUse::~PendingUse() {
  for (const std::uint64_t resource : resources_) port::order({Ordering::Kind::Complete, resource, batch()});
}

}  // namespace mpisim::shim
