#pragma once

#include "debuginfo/debug_info.hpp"

namespace mpisim {

// The variables and named constants that a place in Fortran code can see.
class FortranNames {
 public:
  // `scopes` as DebugInfo::scopesAt gives them.
  FortranNames(DebugInfo& info, const std::vector<Dwarf_Die>& scopes);

  std::optional<Dwarf_Die> find(const std::string& name) const;

 private:
  std::optional<Dwarf_Die> findIn(Dwarf_Die scope, const std::string& name, int depth) const;

  DebugInfo& info_;
  std::vector<Dwarf_Die> scopes_;  // innermost first
};

}  // namespace mpisim
