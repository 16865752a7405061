#include "debuginfo/type_layout.hpp"

#include <dwarf.h>

#include <algorithm>
#include <array>

namespace mpisim {
namespace {

// Beyond these, a structure's inside counts as unknown. They keep a reply small.
constexpr int kDeepestNesting = 6;
constexpr std::size_t kMostTypes = 300;

constexpr std::array<std::string_view, 13> kContainers = {
    "vector", "basic_string", "valarray",   "deque",      "list",          "forward_list",     "map",
    "set",    "span",         "unique_ptr", "shared_ptr", "unordered_map", "basic_string_view"};
// The classes of the standard library whose members are the user's data.
constexpr std::array<std::string_view, 2> kPlainClasses = {"array", "pair"};

bool isRecord(int tag) { return tag == DW_TAG_structure_type || tag == DW_TAG_class_type; }

// "vector" for std::vector<int>; empty for a class from elsewhere.
std::string standardClassName(Dwarf_Die type) {
  const char* file = dwarf_decl_file(&type);
  if (file == nullptr || std::string_view(file).find("/c++/") == std::string_view::npos) return "";
  const std::string name = textAttribute(type, DW_AT_name);
  return name.empty() ? "?" : name.substr(0, name.find('<'));
}

ScalarKind kindOfBaseType(Dwarf_Die type, std::size_t size) {
  switch (numberAttribute(type, DW_AT_encoding).value_or(0)) {
    case DW_ATE_signed_char:
    case DW_ATE_unsigned_char:
      return ScalarKind::Character;
    case DW_ATE_signed:
      return size == 1 ? ScalarKind::Character : ScalarKind::Signed;
    case DW_ATE_unsigned:
      return size == 1 ? ScalarKind::Character : ScalarKind::Unsigned;
    case DW_ATE_boolean:
      return ScalarKind::Boolean;
    case DW_ATE_float:
      return ScalarKind::Floating;
    case DW_ATE_complex_float:
      return ScalarKind::Complex;
    default:
      return ScalarKind::Unknown;
  }
}

// GCC writes "long unsigned int" for what everyone else calls "unsigned long".
std::string usualSpelling(std::string name) {
  if (!name.ends_with(" int") || name == "unsigned int") return name;
  name.resize(name.size() - 4);
  return name.ends_with(" unsigned") ? "unsigned " + name.substr(0, name.size() - 9) : name;
}

std::string extentsOf(Dwarf_Die array) {
  const bool fortran = isFortran(array);
  std::string text;
  for (const Dwarf_Die& dimension : childrenOf(array)) {
    const auto upper = numberAttribute(dimension, DW_AT_upper_bound);
    const Dwarf_Word lower = numberAttribute(dimension, DW_AT_lower_bound).value_or(fortran ? 1 : 0);
    const auto count = upper ? *upper - lower + 1 : numberAttribute(dimension, DW_AT_count);
    text += (text.empty() ? "" : fortran ? "," : "][") + (count ? std::to_string(*count) : "");
  }
  return fortran ? ", dimension(" + text + ")" : "[" + text + "]";
}

std::string nameOf(std::optional<Dwarf_Die> type, int depth = 0) {
  if (!type) return "void";
  if (depth > kDeepestNesting) return "...";
  const int tag = dwarf_tag(&*type);
  if (tag == DW_TAG_pointer_type) return nameOf(typeOf(*type), depth + 1) + "*";
  if (tag == DW_TAG_array_type) return nameOf(typeOf(*type), depth + 1) + extentsOf(*type);
  const std::string name = textAttribute(*type, DW_AT_name);
  if (tag == DW_TAG_base_type) return usualSpelling(name);
  if (!isRecord(tag) || standardClassName(*type).empty()) return name.empty() ? "struct" : name;
  if (name.starts_with("basic_string<char,")) return "std::string";
  const std::size_t defaults = name.rfind(", std::allocator");
  const bool simple = defaults != std::string::npos && defaults == name.find(',');
  return "std::" + (simple             ? name.substr(0, defaults) + ">"
                    : name.size() < 60 ? name
                                       : standardClassName(*type));
}

}  // namespace

std::optional<Dwarf_Die> typeOf(Dwarf_Die entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) == nullptr ||
      dwarf_peel_type(&type, &type) != 0) {
    return std::nullopt;
  }
  return type;
}

std::optional<std::size_t> fixedSizeOf(Dwarf_Die type) {
  // A Fortran array with a descriptor has its elements elsewhere.
  if (dwarf_hasattr(&type, DW_AT_data_location) != 0) return std::nullopt;
  Dwarf_Word size = 0;
  if (dwarf_aggregate_size(&type, &size) != 0 || size == 0) return std::nullopt;
  if (!isRecord(dwarf_tag(&type))) return size;
  // A structure that ends in an array of no stated length may be longer than its size.
  for (Dwarf_Die member : childrenOf(type)) {
    std::optional<Dwarf_Die> inner = dwarf_tag(&member) == DW_TAG_member ? typeOf(member) : std::nullopt;
    const bool stored = dwarf_hasattr(&member, DW_AT_declaration) == 0;
    if (stored && inner && dwarf_tag(&*inner) == DW_TAG_array_type &&
        dwarf_hasattr(&*inner, DW_AT_data_location) == 0 && !fixedSizeOf(*inner)) {
      return std::nullopt;
    }
  }
  return size;
}

std::optional<Dwarf_Die> vectorElementOf(Dwarf_Die type) {
  if (!isRecord(dwarf_tag(&type)) || standardClassName(type) != "vector") return std::nullopt;
  for (Dwarf_Die child : childrenOf(type)) {
    if (dwarf_tag(&child) == DW_TAG_template_type_parameter) return typeOf(child);
  }
  return std::nullopt;
}

TypeIndex TypeTable::add(Dwarf_Die type, int depth) {
  if (const auto found = known_.find(dwarf_dieoffset(&type)); found != known_.end()) return found->second;
  const std::optional<std::size_t> size = fixedSizeOf(type);
  if (!size) return kNoType;
  TypeLayout layout{.name = nameOf(type), .size = *size};
  const int tag = dwarf_tag(&type);
  const bool descend = depth < kDeepestNesting && types_.size() < kMostTypes;
  if (tag == DW_TAG_base_type) {
    layout.kind = kindOfBaseType(type, *size);
  } else if (tag == DW_TAG_pointer_type) {
    layout.kind = ScalarKind::Pointer;
  } else if (const auto element = typeOf(type); tag == DW_TAG_array_type && element && descend) {
    layout.element = add(*element, depth + 1);
  } else if (isRecord(tag)) {
    const std::string standard = standardClassName(type);
    layout.container = std::count(kContainers.begin(), kContainers.end(), standard) != 0;
    const bool open =
        standard.empty() || std::count(kPlainClasses.begin(), kPlainClasses.end(), standard) != 0;
    if (open && descend) addMembers(type, depth + 1, layout);
  }
  return known_[dwarf_dieoffset(&type)] = append(std::move(layout));
}

TypeIndex TypeTable::addElementOfVariableArray(Dwarf_Die array) {
  const std::optional<Dwarf_Die> type = typeOf(array);
  const TypeIndex element = type ? add(*type) : kNoType;
  if (element == kNoType) return kNoType;
  return append({.name = nameOf(array), .size = types_[element].size, .element = element});
}

TypeIndex TypeTable::append(TypeLayout layout) {
  types_.push_back(std::move(layout));
  return static_cast<TypeIndex>(types_.size() - 1);
}

TypeIndex TypeTable::addPointee(Dwarf_Die pointer) {
  std::optional<Dwarf_Die> target = typeOf(pointer);
  while (target && dwarf_tag(&*target) == DW_TAG_array_type) target = typeOf(*target);
  return target ? add(*target) : kNoType;
}

void TypeTable::addMembers(Dwarf_Die type, int depth, TypeLayout& layout) {
  layout.gapsArePadding = true;
  for (Dwarf_Die member : childrenOf(type)) {
    const int tag = dwarf_tag(&member);
    if (tag != DW_TAG_member && tag != DW_TAG_inheritance) continue;
    const auto offset = numberAttribute(member, DW_AT_data_member_location);
    const bool plain =
        dwarf_hasattr(&member, DW_AT_artificial) == 0 && dwarf_hasattr(&member, DW_AT_bit_size) == 0;
    const std::optional<Dwarf_Die> inner = typeOf(member);
    const TypeIndex index = offset && plain && inner ? add(*inner, depth) : kNoType;
    if (offset && index != kNoType) {
      layout.members.push_back({*offset, index});
    } else {
      layout.gapsArePadding = false;
    }
  }
}

}  // namespace mpisim
