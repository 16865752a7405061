#include "toolchain/layout.hpp"

#include <filesystem>

namespace mpisim::toolchain {

Layout Layout::ofRunningProgram() {
  return {std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path()};
}

}  // namespace mpisim::toolchain
