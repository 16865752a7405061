#include "mpi_shim/abi/libraries/generator.hpp"

#include <cstdio>
#include <stdexcept>

int main(int argc, char** argv) try {
  using namespace mpisim;
  if (argc != 4)
    throw std::runtime_error("usage: mpisim_abi_generator TABLE-FOLDER FACTS-FOLDER OUTPUT-FOLDER");
  const table::Table table = table::readTable(argv[1]);
  const std::string facts = argv[2];
  const auto write = [&](const char* name, const std::string& text) {
    table::writeIfChanged(joinPaths(argv[3], name), text);
  };
  write("signatures.cpp", abi::signatures(table));
  write("signature_names.hpp", abi::signatureNames(table));
  write("c_entry_points.cpp", abi::cEntryPoints(table));
  write("mpich.cpp", abi::ownPart(table, facts + "/mpich.facts"));
  write("openmpi.cpp", abi::ownPart(table, facts + "/openmpi.facts"));
  write("openmpi_fortran.cpp", abi::fortranEntryPoints(table, facts + "/openmpi.facts"));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
