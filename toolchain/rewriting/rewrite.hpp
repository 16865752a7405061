#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mpisim::rewriting {

// A local symbol in each object file whose code counts itself.
inline constexpr std::string_view countedMark = "mpisim.counted";

struct Compilation {
  bool sharedLibrary = false;
  bool optimised = false;
  std::vector<std::string> includeFolders;  // the user's own
};

// Returns a compiler's output with code that counts its instructions and fills its frames, followed by a
// copy that also shows its loads and stores to the runtime.
std::string rewrite(std::string_view compiled, const Compilation& compilation);

}  // namespace mpisim::rewriting
