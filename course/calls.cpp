#include "course/calls.hpp"

#include <fnmatch.h>

#include "support/text.hpp"

namespace mpisim {

std::string callNamedBy(std::string_view symbol) {
  const std::string lower = lowerCase(symbol.substr(0, symbol.find('@')));
  std::string_view name = lower;
  if (name.starts_with("pmpi_")) name.remove_prefix(1);
  if (!name.starts_with("mpi_")) return "";
  for (const std::string_view ending : {"_", "_", "_f08ts", "_f08", "_c"}) {
    if (name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  if (name.size() <= 4) return "";
  std::string call = "MPI_" + std::string(name.substr(4));
  call[4] = static_cast<char>(std::toupper(static_cast<unsigned char>(call[4])));
  return call;
}

bool looksUpSymbols(std::string_view symbol) {
  return isOneOf(symbol.substr(0, symbol.find('@')), {"dlsym", "dlvsym"});
}

bool callMatches(const std::string& pattern, const std::string& call) {
  return fnmatch(pattern.c_str(), call.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace mpisim
