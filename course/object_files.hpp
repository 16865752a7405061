// What compiled files define and use. All of this throws Refusal for a file of another kind.
#pragma once

#include <set>

#include "course/workbench.hpp"

namespace mpisim {

struct Symbols {
  std::vector<std::string> imported;
  std::set<std::string> defined;
};

// Of an object file or an executable.
Symbols symbolsOf(const std::string& path);

// The linker must be given this for callSitesIn to find any.
constexpr const char* kKeepRelocations = "-Wl,--emit-relocs";

// The lines that use MPI or look symbols up, in order. Files are named from the current folder.
std::vector<CallSite> callSitesIn(const std::string& executable);

}  // namespace mpisim
