// DWARF's types, reduced to what tells which scalar lies at which offset.
#pragma once

#include <map>

#include "debuginfo/debug_info.hpp"
#include "simcore/link/questions.hpp"

namespace mpisim {

// The type of a variable, member or other type, without typedefs and qualifiers. Empty for void.
std::optional<Dwarf_Die> typeOf(Dwarf_Die entry);
// Empty unless it is known when the program is compiled.
std::optional<std::size_t> fixedSizeOf(Dwarf_Die type);
// The type of the elements, if it is a std::vector.
std::optional<Dwarf_Die> vectorElementOf(Dwarf_Die type);

class TypeTable {
 public:
  explicit TypeTable(std::vector<TypeLayout>& types) : types_(types) {}

  // kNoType if the type has no fixed size.
  TypeIndex add(Dwarf_Die type, int depth = 0);
  // The type of the elements of an array whose length is not fixed, under the name of the array's type.
  TypeIndex addElementOfVariableArray(Dwarf_Die array);
  // What a pointer type points at; for an array, its elements.
  TypeIndex addPointee(Dwarf_Die pointer);

 private:
  TypeIndex append(TypeLayout layout);
  void addMembers(Dwarf_Die type, int depth, TypeLayout& layout);

  std::vector<TypeLayout>& types_;
  std::map<Dwarf_Off, TypeIndex> known_;
};

}  // namespace mpisim
