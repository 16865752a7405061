#include "debuginfo/fortran_names.hpp"

#include <dwarf.h>

#include <cstdlib>

namespace mpisim {
namespace {

constexpr int kDeepestUse = 4;

std::optional<Dwarf_Die> referredBy(Dwarf_Die entry, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Die referred;
  if (dwarf_formref_die(dwarf_attr(&entry, attribute, &found), &referred) == nullptr) return std::nullopt;
  return referred;
}

bool holdsValue(Dwarf_Die entry) {
  const int tag = dwarf_tag(&entry);
  return tag == DW_TAG_variable || tag == DW_TAG_formal_parameter || tag == DW_TAG_constant;
}

}  // namespace

FortranNames::FortranNames(DebugInfo& info, const std::vector<Dwarf_Die>& scopes) : info_(info) {
  for (auto next = scopes.rbegin(); next != scopes.rend(); ++next) {
    Dwarf_Die scope = *next;
    scopes_.push_back(scope);
    if (dwarf_tag(&scope) == DW_TAG_lexical_block) continue;
    // Inlined code sees the hosts of its own routine, and not its caller.
    Dwarf_Die routine = referredBy(scope, DW_AT_abstract_origin).value_or(scope);
    Dwarf_Die* hosts = nullptr;
    const int count = dwarf_getscopes_die(&routine, &hosts);
    if (count > 0) scopes_.insert(scopes_.end(), hosts, hosts + count);
    std::free(hosts);
    return;
  }
}

std::optional<Dwarf_Die> FortranNames::find(const std::string& name) const {
  for (const Dwarf_Die& scope : scopes_) {
    if (const std::optional<Dwarf_Die> found = findIn(scope, name, 0)) return found;
  }
  return std::nullopt;
}

std::optional<Dwarf_Die> FortranNames::findIn(Dwarf_Die scope, const std::string& name, int depth) const {
  if (depth > kDeepestUse) return std::nullopt;
  std::vector<Dwarf_Die> further;
  for (Dwarf_Die entry : childrenOf(scope)) {
    const int tag = dwarf_tag(&entry);
    const std::optional<Dwarf_Die> imported = referredBy(entry, DW_AT_import);
    std::string ownName = textAttribute(entry, DW_AT_name);
    if (tag == DW_TAG_imported_declaration && imported) {
      entry = *imported;
      if (ownName.empty()) ownName = textAttribute(entry, DW_AT_name);
    }
    if (ownName == name && holdsValue(entry)) return entry;
    if (tag == DW_TAG_common_block) further.push_back(entry);
    if (tag == DW_TAG_imported_module && imported) {
      // Its children are what it renames.
      further.push_back(entry);
      further.push_back(info_.moduleNamed(textAttribute(*imported, DW_AT_name)).value_or(*imported));
    }
  }
  for (const Dwarf_Die& other : further) {
    if (const std::optional<Dwarf_Die> found = findIn(other, name, depth + 1)) return found;
  }
  return std::nullopt;
}

}  // namespace mpisim
