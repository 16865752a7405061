#pragma once

#include <string>
#include <string_view>

namespace mpisim::rewriting {

// The code of `assembly` under other names, to be assembled after the original. It has jump tables,
// exception tables and debug information of its own, so debuggers and unwinders take it for a second
// compilation of the same source. It shares all data with the original, and calls the original's functions.
std::string renamedCopy(std::string_view assembly);

// What the copy calls a label.
std::string renamed(std::string_view label);

}  // namespace mpisim::rewriting
