// The libraries of other MPIs that mpisim stands in for.
#pragma once

#include <array>
#include <string_view>

#include "support/text.hpp"

namespace mpisim::toolchain {

struct MpiLibrary {
  std::string_view soname;
  const char* replacement;  // from lib/mpisim
  std::string_view mpi;     // empty for the standard interface, which is mpisim's own
  const char* compiler;     // as Debian names it
};

constexpr auto kMpiLibraries = std::to_array<MpiLibrary>({
    {"libmpi_abi.so.1", "abi/standard/libmpi_abi.so.1", "", ""},
    {"libmpi.so.12", "abi/mpich/libmpi.so.12", "MPICH", "mpicc.mpich"},
    {"libmpich.so.12", "abi/mpich/libmpi.so.12", "MPICH", "mpicc.mpich"},
    {"libmpi.so.40", "abi/openmpi/libmpi.so.40", "Open MPI", "mpicc.openmpi"},
    {"libmpi_mpifh.so.40", "abi/openmpi/libmpi_mpifh.so.40", "Open MPI", "mpicc.openmpi"},
});

// The C++ and Fortran libraries of an MPI, which call its C library and so run as they are.
inline bool isLanguageBinding(std::string_view name) {
  return startsWithAny(
      name, {"libmpichcxx.", "libmpicxx.", "libmpichfort.", "libmpifort.", "libmpi_cxx.", "libmpi_usempi"});
}

// By its soname, or the name of its file, which goes on with further numbers.
constexpr const MpiLibrary* findMpiLibrary(std::string_view name) {
  for (const MpiLibrary& library : kMpiLibraries) {
    const std::size_t length = library.soname.size();
    if (name.starts_with(library.soname) && (name.size() == length || name[length] == '.')) return &library;
  }
  return nullptr;
}

}  // namespace mpisim::toolchain
