// Programs and libraries that were built for MPICH, Open MPI or the standard binary interface.
#pragma once

#include <string>
#include <vector>

namespace mpisim {

struct MpiLinkage {
  // Whether the program or a library that it links uses an MPI. One that does not may still load or start
  // one.
  bool linksMpi = false;
  // It does, and the executable is not from mpisim's compilers.
  bool isPrebuilt = false;
  bool librariesUseMpi = false;
  // NAME=VALUE, to put mpisim in the place of any MPI in the program and in all that it loads or starts.
  // Empty where all was built with mpisim's compilers.
  std::vector<std::string> environment;
};

// MpiLinkage::environment, where that is not empty.
std::vector<std::string> environmentForAnyProgram();

// `path` may be any file; `name` is what messages call it. Throws Refusal, naming the library, if the
// program's parts cannot work together or with mpisim.
MpiLinkage inspectMpiLinkage(const std::string& path, const std::string& name);

}  // namespace mpisim
