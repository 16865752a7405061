// The calls of the table as Fortran sees them.
#pragma once

#include <string>
#include <vector>

#include "mpi_shim/generator/table.hpp"

namespace mpisim::fortran {

struct Routine {
  const table::Call* call = nullptr;
  std::string name;  // in mpi_f08 that of the generic interface, without "MPI_"
  std::vector<table::Parameter> parameters;
  bool large = false;  // only mpi_f08 has it
  bool mpi1 = false;   // its addresses and attributes are INTEGERs; mpi_f08 does not have it

  bool isFunction() const { return !call->returns.empty(); }
  bool hasErrorArgument() const { return !isFunction() && !call->variadic; }
  bool takes(std::string_view parameterName) const;
  // The specific name in mpi_f08.
  std::string f08Name() const { return name + (large ? "_c_f08" : "_f08"); }
  // The C type of an integer parameter's values as Fortran holds them.
  std::string integerType(const table::Parameter& parameter) const;
};

// Fortran leaves these parameters out.
inline bool isCommandLine(const table::Parameter& p) { return p.name == "argc" || p.name == "argv"; }

std::vector<Routine> routinesOf(const table::Table& table);

// The handle types, such as "MPI_Comm".
std::vector<std::string> handleTypes(const table::Table& table);

// A type that MPI_SIZEOF accepts.
struct SizedType {
  std::string declaration;
  std::string procedure;
  int bytes = 0;
};
std::vector<SizedType> sizedTypes();

std::string joined(const std::vector<std::string>& parts);

// The generated files.
std::string entryPoints(const table::Table& table);
// Fills in the template `name`.in from the folder `templates`.
std::string declarations(const table::Table& table, const std::string& templates, const std::string& name);

}  // namespace mpisim::fortran
