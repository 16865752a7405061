// The spellings of MPICH's and Open MPI's launchers, turned into the options of `mpisim mpiexec`.
#pragma once

#include <string>
#include <vector>

namespace mpisim {

// Leaves out only flags that could not change the result. Throws Refusal.
std::vector<std::string> translateLauncherFlags(const std::vector<std::string>& arguments);

}  // namespace mpisim
