// Builds a submission with its own Makefile.
#pragma once

#include "course/workbench.hpp"

namespace mpisim {

// make works in `copy`, which holds the files of `folder`; the program's debug information names the latter.
// `place` is for anything else. The imports are all put down to the program.
Built buildWithMake(const Recipe& recipe, const std::string& folder, const std::string& copy,
                    const std::string& place);

}  // namespace mpisim
