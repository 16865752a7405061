// Usage: mpisim_fortran_generator TABLE-FOLDER TEMPLATE-FOLDER OUTPUT-FOLDER
#include <cstdio>
#include <stdexcept>

#include "mpi_shim/fortran/generator/routine.hpp"

int main(int argc, char** argv) {
  using namespace mpisim;
  try {
    if (argc != 4) throw std::runtime_error("expected the table, template and output folders");
    const table::Table calls = table::readTable(argv[1]);
    const std::string templates = argv[2];
    const std::string output = argv[3];
    table::writeIfChanged(output + "/entry_points.cpp", fortran::entryPoints(calls));

    for (const std::string name : {"/mpif.h", "/modules.f90"}) {
      table::writeIfChanged(output + name, fortran::declarations(calls, templates, name));
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
