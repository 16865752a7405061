// An auditing library for the loader (LD_AUDIT), which has it load mpisim's libraries in place of an MPI's,
// whether they are linked, found through an RPATH or opened later by their path.
#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "toolchain/mpi_libraries.hpp"

namespace {

std::array<char, PATH_MAX> answer;

std::string_view lastPartOf(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash != nullptr ? slash + 1 : path;
}

// From lib/mpisim. Null for a library that stays.
const char* replacementOf(const char* path) {
  std::string_view name = lastPartOf(path);
  if (!name.starts_with("libmpi")) return nullptr;
  if (name == "libmpisim.so") return "libmpisim_preload.so";
  // A name without a version is a link.
  if (name.ends_with(".so") && *path == '/' && realpath(path, answer.data()) != nullptr)
    name = lastPartOf(answer.data());
  const mpisim::toolchain::MpiLibrary* library = mpisim::toolchain::findMpiLibrary(name);
  return library != nullptr ? library->replacement : nullptr;
}

}  // namespace

#pragma GCC visibility push(default)

unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned /*flag*/) {
  const char* replacement = replacementOf(name);
  Dl_info self{};
  if (replacement == nullptr || dladdr(&answer, &self) == 0) return const_cast<char*>(name);
  const auto folderLength = static_cast<int>(lastPartOf(self.dli_fname).data() - self.dli_fname);
  std::snprintf(answer.data(), answer.size(), "%.*s%s", folderLength, self.dli_fname, replacement);
  return answer.data();
}

#pragma GCC visibility pop
