#pragma once

#include "simcore/ranks/program_layout.hpp"

namespace mpisim {

// Lets a debugger find the user's frames.
void listUserCode(const ProgramLayout& layout);

}  // namespace mpisim
