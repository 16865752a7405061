// Makes libmpisim_preload.so: a copy of libmpisim.so whose MPI names are given only to code that asks for
// their version, as all that mpisim's compilers link does. Code built for another MPI asks for none, and so
// reaches the library of its own interface, even one that is opened long after this one.
#include <fcntl.h>
#include <gelf.h>

#include <cstdio>
#include <string_view>

namespace {

constexpr GElf_Versym kMpiVersion = 3;  // the second in exports.map
constexpr GElf_Versym kOnlyOnRequest = 0x8000;

Elf_Scn* findSection(Elf* elf, GElf_Word type, GElf_Shdr& header) {
  Elf_Scn* section = nullptr;
  while ((section = elf_nextscn(elf, section)) != nullptr &&
         gelf_getshdr(section, &header)->sh_type != type) {
  }
  return section;
}

// Fortran's predefined callbacks take no constants.
bool servesEveryInterface(std::string_view name) {
  return name.ends_with("_fn_") || name == "mpi_f_sync_reg_";
}

}  // namespace

int main(int argc, char** argv) {
  elf_version(EV_CURRENT);
  Elf* elf = argc == 2 ? elf_begin(open(argv[1], O_RDWR), ELF_C_RDWR, nullptr) : nullptr;
  GElf_Shdr header{};
  Elf_Data* versions = elf_getdata(findSection(elf, SHT_GNU_versym, header), nullptr);
  Elf_Data* symbols = elf_getdata(findSection(elf, SHT_DYNSYM, header), nullptr);
  GElf_Sym symbol;
  GElf_Versym version = 0;
  for (int i = 0;
       gelf_getsym(symbols, i, &symbol) != nullptr && gelf_getversym(versions, i, &version) != nullptr; ++i) {
    if (version != kMpiVersion || servesEveryInterface(elf_strptr(elf, header.sh_link, symbol.st_name)))
      continue;
    version |= kOnlyOnRequest;
    gelf_update_versym(versions, i, &version);
  }
  elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT);
  if (versions != nullptr && elf_update(elf, ELF_C_WRITE) >= 0) return 0;
  std::fprintf(stderr, "cannot change the library: %s\n", elf_errmsg(-1));
  return 1;
}
