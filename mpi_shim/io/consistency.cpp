#include "mpi_shim/io/consistency.hpp"

#include <utility>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/io/file.hpp"
#include "simcore/protocol/file_accesses.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {

// Below the resources of windows.
std::uint64_t Consistency::resource() const { return Fingerprint{}.add(file_.comm->context).low >> 3U; }

void Consistency::noteAccess(std::span<const FileStretch> stretches, Bytes written, std::uint64_t batch) {
  if (!port::exploring() || file_.atomic || file_.has(MPI_MODE_RDONLY)) return;
  if (file_.comm->size() == 1 && batch == 0 && file_.pendingRequests == 0) return;
  logged_ = true;
  std::vector<ResourceAccess> accesses;
  addFileAccesses({.resource = resource(), .batch = batch, .origin = currentOrigin()}, stretches, written,
                  accesses);
  port::access(accesses);
}

void Consistency::complete(std::uint64_t batch) const {
  if (logged_) port::order({Ordering::Kind::Complete, resource(), batch});
}

void Consistency::forgetAccesses() const {
  if (logged_) port::order({Ordering::Kind::Forget, resource()});
}

bool Consistency::caches(std::span<const FileStretch> stretches, Bytes data) {
  const bool couldShow = !file_.atomic && file_.has(MPI_MODE_RDWR) && port::worldSize() > 1;
  if (!couldShow || !port::machineHas(Variation::FilesAreCached)) return false;
  cache_.push_back({{stretches.begin(), stretches.end()}, {data.begin(), data.end()}});
  return true;
}

void Consistency::flush() {
  for (const CachedWrite& each : std::exchange(cache_, {})) file_.write(each.stretches, each.data);
}

}  // namespace mpisim::shim
