#include "mpi_shim/misuse/buffer_uses.hpp"

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/thread_races/race_watch.hpp"

namespace mpisim::shim {

void noteUseOf(const Buffer& buffer, MPI_Count bytes, Access access) {
  const RankState& state = rankState();
  const bool hasWindows = state.onBufferUsed != nullptr;
  const bool hasThreads = this_rank::threads.scheduler != nullptr;
  if ((!hasWindows && !hasThreads) || state.call == nullptr || bytes == 0) return;
  // These only say which memory later calls will use.
  const std::string_view call = currentCallName();
  if (access == Access::Reads &&
      (call.starts_with("MPI_Win_") || call.find("_init") != std::string_view::npos))
    return;
  if (hasWindows) state.onBufferUsed(buffer, bytes, access);
  // One-sided data lands in whichever thread is in MPI, and a partition in whichever asks for any.
  if (hasThreads && (access == Access::Reads || (!hasWindows && call != "MPI_Parrived")))
    threads::noteBufferUsed(buffer, bytes, access);
}

}  // namespace mpisim::shim
