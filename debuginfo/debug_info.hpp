// One executable or library, as libdw reads it. Addresses here are the file's own, without the bias.
#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

// Empty where the entry has no such attribute. Both follow links to declarations and inlined originals.
std::string textAttribute(Dwarf_Die entry, unsigned attribute);
std::optional<Dwarf_Word> numberAttribute(Dwarf_Die entry, unsigned attribute);
std::vector<Dwarf_Die> childrenOf(Dwarf_Die entry);
bool isFortran(Dwarf_Die entry);

class DebugInfo {
 public:
  // A file that cannot be read behaves as one with nothing in it.
  explicit DebugInfo(const std::string& path);
  ~DebugInfo();
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;

  bool isElf() const;
  bool isForThisProcessor() const;
  std::vector<std::string> neededLibraries() const;
  // The symbols, versions and libraries that it names to the loader.
  std::vector<std::string> dynamicNames() const;
  bool contains(Address address) const;
  // The function's name in the symbol table, which needs no debug information.
  std::string symbolAt(Address address) const;

  std::optional<Dwarf_Die> unitAt(Address address);
  // The function, then the blocks and inlined calls within it that hold the address, outermost first.
  std::vector<Dwarf_Die> scopesAt(Address address);
  // Globals, and the statics of functions and classes.
  std::vector<Dwarf_Die> staticVariables();
  // The entry that defines a Fortran module, whichever unit has it.
  std::optional<Dwarf_Die> moduleNamed(const std::string& name);

 private:
  struct Contents {
    std::vector<Dwarf_Die> functions;
    std::vector<Dwarf_Die> staticVariables;
  };
  static void collect(Dwarf_Die parent, Contents& contents);
  const std::vector<Dwarf_Die>& units();
  const Contents& contentsOf(Dwarf_Die unit);

  int descriptor_;
  Elf* elf_ = nullptr;
  Dwarf* dwarf_ = nullptr;
  std::optional<std::vector<Dwarf_Die>> units_;
  std::optional<std::map<std::string, Dwarf_Die>> modules_;
  std::map<Dwarf_Off, Contents> contents_;
};

}  // namespace mpisim
