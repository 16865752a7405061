#include "cli/kept_variables.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "report/schedule_file.hpp"

namespace mpisim {

std::vector<std::string> keptVariables() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with(kKeptVariables)) entries.emplace_back(*entry);
  }
  std::ranges::sort(entries);
  return entries;
}

void setKeptVariables(const std::vector<std::string>& entries) {
  for (const std::string& entry : keptVariables()) unsetenv(entry.substr(0, entry.find('=')).c_str());
  for (const std::string& entry : entries) {
    const std::size_t equals = entry.find('=');
    setenv(entry.substr(0, equals).c_str(), entry.substr(equals + 1).c_str(), 1);
  }
}

}  // namespace mpisim
