// For weak scaling: sizes in a program's arguments, such as {1000*n}, that grow with the number of cores.
#pragma once

#include <cstdint>
#include <string>

namespace mpisim {

bool hasGrowingSize(const std::string& argument);
// Throws Refusal for braces that hold anything else.
std::string withSizesFor(const std::string& argument, std::int64_t cores);

}  // namespace mpisim
