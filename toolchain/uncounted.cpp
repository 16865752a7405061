#include "toolchain/uncounted.hpp"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "support/text.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/mpi_libraries.hpp"
#include "toolchain/rewriting/rewrite.hpp"

namespace mpisim::toolchain {
namespace {

// What an executable or shared library tells about how it was built.
class Binary {
 public:
  explicit Binary(const std::string& path) {
    elf_version(EV_CURRENT);
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    elf_ = elf_begin(file, ELF_C_READ_MMAP, nullptr);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) read(section);
    elf_end(elf_);
    close(file);
  }

  bool usesCounter = false;
  bool takesShortcuts = false;
  Words uncountedSources;
  Words neededLibraries;
  std::string searchPath;

 private:
  void read(Elf_Scn* section) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) return;
    const auto text = [&](std::size_t offset) {
      const char* found = elf_strptr(elf_, header.sh_link, offset);
      return std::string_view(found != nullptr ? found : "");
    };
    if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) {
      Elf_Data* data = elf_getdata(section, nullptr);
      GElf_Sym symbol;
      for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
        note(text(symbol.st_name), GELF_ST_TYPE(symbol.st_info) == STT_FILE);
      }
    } else if (header.sh_type == SHT_DYNAMIC) {
      Elf_Data* data = elf_getdata(section, nullptr);
      GElf_Dyn entry;
      for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr; ++i) {
        if (entry.d_tag == DT_NEEDED) neededLibraries.emplace_back(text(entry.d_un.d_val));
        if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH) searchPath = text(entry.d_un.d_val);
      }
    }
  }

  // The local symbols of each object file follow the name of its source.
  void note(std::string_view symbol, bool isFileName) {
    if (isFileName) {
      inSource_ = symbol != "crtstuff.c" && symbol != "offloadstuff.c" && languageOf(symbol);
      if (inSource_) uncountedSources.emplace_back(symbol);
    } else if (symbol == rewriting::countedMark && inSource_) {
      uncountedSources.pop_back();
      inSource_ = false;
    } else if (symbol == "mpisim_executed") {
      usesCounter = true;
    } else if (startsWithAny(symbol, {"mpisim_skips", "mpisim_folded_malloc", "mpisim_partly_folded"})) {
      takesShortcuts = true;
    }
  }

  Elf* elf_ = nullptr;
  bool inSource_ = false;
};

// Calls of these have listed costs, or take next to no time.
bool isLanguageRuntime(const std::string& library) {
  const std::string stem = library.substr(0, library.find(".so"));
  const std::string_view known =
      " libmpisim libc libm libmvec libdl librt libutil libpthread libgcc_s libstdc++ libc++ libc++abi "
      "libunwind"
      " libgfortran libquadmath libgomp libomp libatomic libubsan ";
  return contains(known, ' ' + stem + ' ') || findMpiLibrary(library) != nullptr ||
         isLanguageBinding(library) ||
         startsWithAny(stem, {"ld-", "libblas", "libcblas", "libgslcblas", "libopenblas", "libflexiblas",
                              "libblis", "libatlas", "libf77blas", "liblapack", "libmkl_"});
}

// A library outside the program's own search path is the system's, and so not counted.
bool isCounted(const std::string& library, std::string folders, const std::string& origin) {
  if (library.find('/') != std::string::npos) return Binary(library).usesCounter;
  if (const char* more = std::getenv("LD_LIBRARY_PATH")) folders += std::string(":") + more;
  for (std::size_t start = 0, end = 0; start < folders.size(); start = end + 1) {
    end = std::min(folders.find(':', start), folders.size());
    std::string folder = folders.substr(start, end - start);
    for (const std::string_view name : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.starts_with(name)) folder.replace(0, name.size(), origin);
    }
    if (Binary(folder + "/" + library).usesCounter) return true;
  }
  return false;
}

}  // namespace

Words uncountedParts(const std::string& executable) {
  const Binary program(executable);
  const std::size_t slash = executable.rfind('/');
  Words parts = program.usesCounter ? program.uncountedSources : Words{executable.substr(slash + 1)};
  for (const std::string& library : program.neededLibraries) {
    if (!isLanguageRuntime(library) && !isCounted(library, program.searchPath, executable.substr(0, slash))) {
      parts.push_back(library);
    }
  }
  return parts;
}

Words remarksOnComputation(const std::string& executable) {
  const Binary program(executable);
  Words remarks;
  if (program.takesShortcuts) {
    remarks.emplace_back(
        "the program folds memory or skips work, so `run` gives its time but not its results, and a fault "
        "may come "
        "from that; `check` does all the work");
  }
  return remarks;
}

}  // namespace mpisim::toolchain
