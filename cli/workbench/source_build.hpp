// Compiles a recipe's sources one at a time, so that each one's calls are known, and links them.
#pragma once

#include "course/workbench.hpp"

namespace mpisim {

// The sources are in `folder`, which is left as it is. All that is made goes into `place`.
Built buildFromSources(const Recipe& recipe, const std::string& folder, const std::string& place);

}  // namespace mpisim
