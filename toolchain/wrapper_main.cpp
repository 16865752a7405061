// mpicc and its relatives. They are one executable, and the name that it is called by picks the language.
#include <cstdio>
#include <cstring>

#include "support/refusal.hpp"
#include "toolchain/compiler.hpp"

namespace {

using mpisim::toolchain::Language;

Language languageOfWrapper(std::string_view name) {
  if (name.starts_with("mpif")) return Language::Fortran;
  if (name.starts_with("mpicxx") || name.starts_with("mpic++")) return Language::Cxx;
  return Language::C;
}

}  // namespace

int main(int argc, char** argv) {
  const char* name = basename(argv[0]);
  try {
    return mpisim::toolchain::runWrapper(languageOfWrapper(name), {argv + 1, argv + argc});
  } catch (const mpisim::Refusal& refusal) {
    std::fprintf(stderr, "%s: %s\n", name, refusal.what());
    return 2;
  }
}
