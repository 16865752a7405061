#include "course/calls.hpp"

#include <fnmatch.h>
#include <gelf.h>

#include <memory>

#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {

std::vector<std::string> importedSymbols(const std::string& path) {
  std::string bytes = readFile(path, SIZE_MAX);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(bytes.data(), bytes.size()), elf_end);
  GElf_Ehdr header;
  if (!elf || gelf_getehdr(elf.get(), &header) == nullptr) throw Refusal(path + " is not a compiled program");
  const GElf_Word wanted = header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM;

  std::vector<std::string> names;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr table;
    if (gelf_getshdr(section, &table) == nullptr || table.sh_type != wanted) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf.get(), table.sh_link, symbol.st_name);
      if (symbol.st_shndx == SHN_UNDEF && name != nullptr) names.emplace_back(name);
    }
  }
  return names;
}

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

bool callMatches(const std::string& pattern, const std::string& call) {
  return fnmatch(pattern.c_str(), call.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace mpisim
