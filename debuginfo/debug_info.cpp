#include "debuginfo/debug_info.hpp"

#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <algorithm>

extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;

namespace mpisim {
namespace {

// Calls `visit(data, index, stringTable)` for each entry of the sections of one type.
template <class Visit>
void forEachEntry(Elf* elf, GElf_Word type, const Visit& visit) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != type || header.sh_entsize == 0)
      continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    for (std::size_t i = 0; data != nullptr && i < data->d_size / header.sh_entsize; ++i) {
      visit(data, static_cast<int>(i), header.sh_link);
    }
  }
}

std::string orEmpty(const char* text) { return text != nullptr ? text : ""; }

bool hasFixedAddress(Dwarf_Die variable) {
  Dwarf_Attribute location;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  return dwarf_getlocation(dwarf_attr(&variable, DW_AT_location, &location), &operations, &count) == 0 &&
         count == 1 && (operations->atom == DW_OP_addr || operations->atom == DW_OP_addrx);
}

}  // namespace

std::string textAttribute(Dwarf_Die entry, unsigned attribute) {
  Dwarf_Attribute found;
  return orEmpty(dwarf_formstring(dwarf_attr_integrate(&entry, attribute, &found)));
}

std::optional<Dwarf_Word> numberAttribute(Dwarf_Die entry, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, attribute, &found), &number) != 0) return std::nullopt;
  return number;
}

std::vector<Dwarf_Die> childrenOf(Dwarf_Die entry) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(&entry, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

bool isFortran(Dwarf_Die entry) {
  Dwarf_Die unit;
  return dwarf_diecu(&entry, &unit, nullptr, nullptr) != nullptr &&
         textAttribute(unit, DW_AT_producer).starts_with("GNU Fortran");
}

DebugInfo::DebugInfo(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  elf_version(EV_CURRENT);
  elf_ = elf_begin(descriptor_, ELF_C_READ_MMAP, nullptr);
}

DebugInfo::~DebugInfo() {
  dwarf_end(dwarf_);
  elf_end(elf_);
  if (descriptor_ >= 0) close(descriptor_);
}

bool DebugInfo::isElf() const { return elf_kind(elf_) == ELF_K_ELF; }

bool DebugInfo::isForThisProcessor() const {
  GElf_Ehdr header;
  return gelf_getehdr(elf_, &header) != nullptr && header.e_machine == __ehdr_start.e_machine;
}

std::vector<std::string> DebugInfo::neededLibraries() const {
  std::vector<std::string> names;
  forEachEntry(elf_, SHT_DYNAMIC, [&](Elf_Data* data, int index, std::size_t strings) {
    GElf_Dyn entry;
    if (gelf_getdyn(data, index, &entry) != nullptr && entry.d_tag == DT_NEEDED) {
      names.push_back(orEmpty(elf_strptr(elf_, strings, entry.d_un.d_val)));
    }
  });
  return names;
}

std::vector<std::string> DebugInfo::dynamicNames() const {
  std::vector<std::string> names;
  forEachEntry(elf_, SHT_DYNSYM, [&](Elf_Data* /*symbols*/, int index, std::size_t strings) {
    if (index != 0) return;
    for (std::size_t at = 0; const char* name = elf_strptr(elf_, strings, at); at += names.back().size() + 1)
      names.emplace_back(name);
  });
  return names;
}

bool DebugInfo::contains(Address address) const {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf_, i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz) return true;
  }
  return false;
}

std::string DebugInfo::symbolAt(Address address) const {
  std::string name;
  forEachEntry(elf_, SHT_SYMTAB, [&](Elf_Data* data, int index, std::size_t strings) {
    GElf_Sym symbol;
    if (gelf_getsym(data, index, &symbol) != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
        address - symbol.st_value < symbol.st_size) {
      name = orEmpty(elf_strptr(elf_, strings, symbol.st_name));
    }
  });
  // Copies and parts of a function have suffixes, such as main.watched and main.cold.
  return name.substr(0, name.find('.'));
}

const std::vector<Dwarf_Die>& DebugInfo::units() {
  if (units_) return *units_;
  units_.emplace();
  dwarf_ = dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
  Dwarf_Die unit;
  for (Dwarf_CU* next = nullptr;
       dwarf_get_units(dwarf_, next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
    units_->push_back(unit);
  }
  return *units_;
}

// Clang writes no table of address ranges, so the units are asked one by one.
std::optional<Dwarf_Die> DebugInfo::unitAt(Address address) {
  for (Dwarf_Die unit : units()) {
    if (dwarf_haspc(&unit, address) == 1) return unit;
  }
  return std::nullopt;
}

// A function's entry may lie inside a namespace, a class or another function that does not hold its code.
void DebugInfo::collect(Dwarf_Die parent, Contents& contents) {
  for (Dwarf_Die entry : childrenOf(parent)) {
    const int tag = dwarf_tag(&entry);
    const bool hasCode = dwarf_hasattr(&entry, DW_AT_low_pc) != 0 || dwarf_hasattr(&entry, DW_AT_ranges) != 0;
    if (tag == DW_TAG_subprogram && hasCode) contents.functions.push_back(entry);
    if (tag == DW_TAG_variable && hasFixedAddress(entry)) contents.staticVariables.push_back(entry);
    // Old Fortran reaches several variables of a common block through the first.
    if (tag != DW_TAG_common_block) collect(entry, contents);
  }
}

const DebugInfo::Contents& DebugInfo::contentsOf(Dwarf_Die unit) {
  const auto [place, isNew] = contents_.try_emplace(dwarf_dieoffset(&unit));
  if (isNew) collect(unit, place->second);
  return place->second;
}

std::vector<Dwarf_Die> DebugInfo::scopesAt(Address address) {
  std::vector<Dwarf_Die> scopes;
  const std::optional<Dwarf_Die> unit = unitAt(address);
  if (!unit) return scopes;
  const auto holdsAddress = [address](Dwarf_Die entry) { return dwarf_haspc(&entry, address) == 1; };
  for (std::vector<Dwarf_Die> inner = contentsOf(*unit).functions;;) {
    const auto found = std::find_if(inner.begin(), inner.end(), holdsAddress);
    if (found == inner.end()) return scopes;
    scopes.push_back(*found);
    inner = childrenOf(scopes.back());
  }
}

std::vector<Dwarf_Die> DebugInfo::staticVariables() {
  std::vector<Dwarf_Die> variables;
  for (const Dwarf_Die& unit : units()) {
    const std::vector<Dwarf_Die>& found = contentsOf(unit).staticVariables;
    variables.insert(variables.end(), found.begin(), found.end());
  }
  return variables;
}

std::optional<Dwarf_Die> DebugInfo::moduleNamed(const std::string& name) {
  if (!modules_) {
    modules_.emplace();
    for (const Dwarf_Die& unit : units()) {
      if (!isFortran(unit)) continue;
      for (Dwarf_Die entry : childrenOf(unit)) {
        if (dwarf_tag(&entry) == DW_TAG_module && dwarf_hasattr(&entry, DW_AT_declaration) == 0)
          modules_->emplace(textAttribute(entry, DW_AT_name), entry);
      }
    }
  }
  const auto found = modules_->find(name);
  return found == modules_->end() ? std::nullopt : std::optional(found->second);
}

}  // namespace mpisim
