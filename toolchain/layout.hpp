// Where the files of a build or installed tree are. Nothing is compiled in, so a tree can be moved.
#pragma once

#include <string>

namespace mpisim::toolchain {

struct Layout {
  // The tree whose bin folder holds the running executable.
  static Layout ofRunningProgram();

  std::string bin() const { return root + "/bin"; }
  std::string lib() const { return root + "/lib/mpisim"; }
  std::string include() const { return lib() + "/include"; }
  std::string share() const { return root + "/share/mpisim"; }
  std::string runtime() const { return lib() + "/libmpisim.so"; }
  std::string plugin() const { return lib() + "/count_instructions.so"; }

  std::string root;
};

}  // namespace mpisim::toolchain
