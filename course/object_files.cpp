#include "course/object_files.hpp"

#include <gelf.h>

#include <map>
#include <memory>

#include "course/calls.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

class ObjectFile {
 public:
  struct Symbol {
    std::string name;
    GElf_Sym entry;
  };

  explicit ObjectFile(const std::string& path) : bytes_(readFile(path, SIZE_MAX)) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_memory(bytes_.data(), bytes_.size()));
    if (!elf_ || gelf_getehdr(elf_.get(), &header_) == nullptr)
      throw Refusal(path + " is not a compiled program");
  }

  bool isLinked() const { return header_.e_type != ET_REL; }

  std::vector<Symbol> symbols(GElf_Word tableType) const {
    std::vector<Symbol> found;
    forEachSection(tableType, [&](const GElf_Shdr& table, Elf_Data* data) {
      GElf_Sym entry;
      for (int i = 0; gelf_getsym(data, i, &entry) != nullptr; ++i) {
        const char* name = elf_strptr(elf_.get(), table.sh_link, entry.st_name);
        found.push_back({name != nullptr ? name : "", entry});
      }
    });
    return found;
  }

  // The addresses in the code at which each entry of the full symbol table is used.
  std::map<std::size_t, std::vector<Address>> usesInCode() const {
    std::map<std::size_t, std::vector<Address>> uses;
    forEachSection(SHT_RELA, [&](const GElf_Shdr& table, Elf_Data* data) {
      GElf_Shdr target;
      if ((table.sh_flags & SHF_ALLOC) != 0 ||
          gelf_getshdr(elf_getscn(elf_.get(), table.sh_info), &target) == nullptr ||
          (target.sh_flags & SHF_EXECINSTR) == 0)
        return;
      GElf_Rela use;
      for (int i = 0; gelf_getrela(data, i, &use) != nullptr; ++i)
        uses[GELF_R_SYM(use.r_info)].push_back(use.r_offset);
    });
    return uses;
  }

 private:
  void forEachSection(GElf_Word type, const auto& visit) const {
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
      GElf_Shdr header;
      if (gelf_getshdr(section, &header) != nullptr && header.sh_type == type)
        visit(header, elf_getdata(section, nullptr));
    }
  }

  std::string bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  GElf_Ehdr header_{};
};

class CallSiteFinder {
 public:
  explicit CallSiteFinder(const std::string& executable) : symbolizer_({{.path = executable}}) {
    const ObjectFile file(executable);
    symbols_ = file.symbols(SHT_SYMTAB);
    uses_ = file.usesInCode();
  }

  std::vector<CallSite> find() {
    for (std::size_t i = 0; i < symbols_.size(); ++i) {
      const auto& [name, entry] = symbols_[i];
      if (entry.st_shndx != SHN_UNDEF || (callNamedBy(name).empty() && !looksUpSymbols(name))) continue;
      followed_.clear();
      addUsesOf(i, name.substr(0, name.find('@')));
    }
    constexpr std::size_t kLongestLine = 300;
    SourceFiles sources;
    std::vector<CallSite> sites;
    for (const auto& [file, line, symbol] : places_) {
      const std::vector<std::string>& lines = sources.lines(file);
      sites.push_back(
          {symbol, file, line, line <= std::ssize(lines) ? lines[line - 1].substr(0, kLongestLine) : ""});
    }
    return sites;
  }

 private:
  // A call in one of mpisim's headers, as behind MPI::, is put down to those who call that.
  void addUsesOf(std::size_t index, const std::string& called) {
    if (!followed_.insert(index).second) return;
    for (const Address address : uses_[index]) {
      const SourceLine place = symbolizer_.lineOf(address + 1);
      if (place.line > 0) places_.emplace(place.file, place.line, called);
      for (std::size_t i = 0; place.line == 0 && i < symbols_.size(); ++i) {
        const GElf_Sym& entry = symbols_[i].entry;
        if (GELF_ST_BIND(entry.st_info) == STB_WEAK && address - entry.st_value < entry.st_size)
          addUsesOf(i, called);
      }
    }
  }

  Symbolizer symbolizer_;
  std::vector<ObjectFile::Symbol> symbols_;
  std::map<std::size_t, std::vector<Address>> uses_;
  std::set<std::size_t> followed_;
  std::set<std::tuple<std::string, int, std::string>> places_;
};

}  // namespace

Symbols symbolsOf(const std::string& path) {
  const ObjectFile file(path);
  Symbols symbols;
  for (const auto& [name, entry] : file.symbols(file.isLinked() ? SHT_DYNSYM : SHT_SYMTAB)) {
    if (name.empty() || GELF_ST_BIND(entry.st_info) == STB_LOCAL) continue;
    if (entry.st_shndx == SHN_UNDEF) {
      symbols.imported.push_back(name);
    } else {
      symbols.defined.insert(name);
    }
  }
  return symbols;
}

std::vector<CallSite> callSitesIn(const std::string& executable) { return CallSiteFinder(executable).find(); }

}  // namespace mpisim
