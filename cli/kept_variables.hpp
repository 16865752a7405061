// The part of the environment that a schedule keeps.
#pragma once

#include <string>
#include <vector>

namespace mpisim {

// NAME=value, in alphabetical order.
std::vector<std::string> keptVariables();
// Replaces all of them, for the programs that are started from now on.
void setKeptVariables(const std::vector<std::string>& entries);

}  // namespace mpisim
