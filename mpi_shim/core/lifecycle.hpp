#pragma once

namespace mpisim::shim {

// Runs as a rank makes its first MPI call.
void createRankState();

}  // namespace mpisim::shim
