// What calls of the C, C++ and Fortran libraries do to the program's memory, since their code shows nothing.
#pragma once

#include <string_view>
#include <vector>

#include "simcore/base/hook_area.hpp"

namespace mpisim::rewriting {

// Only what the call is sure to access: a library reads ahead, and an input may be shorter than its buffer.
std::vector<ArgumentCode> libraryBuffers(std::string_view function);

// Whether the function is known to be mpisim's or a system library's, and too slow to notice a few more
// instructions. What it leaves in registers may depend on the machine.
bool leavesForeignValues(std::string_view function);
// Of those, the ones that surely return an integer, a pointer or nothing.
bool returnsOneWordAtMost(std::string_view function);

}  // namespace mpisim::rewriting
