#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace mpisim {

enum class Page : unsigned char { Execution, Scaling };

// One of the pages in page/, with everything that it needs inside it.
std::string renderPage(Page page, const nlohmann::json& data);

// The program and its arguments, as the user would type them.
std::string commandLineOf(std::string program, const std::vector<std::string>& arguments);

}  // namespace mpisim
