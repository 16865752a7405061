// Lists such as 1,2,4,...,64.
#pragma once

#include <set>
#include <string>

namespace mpisim {

// Where "..." could go on by a step or by a factor, it asks on a terminal. Throws Refusal.
std::set<int> parseCountList(const std::string& text);

}  // namespace mpisim
