// Makes the sources of the other binary interfaces from the table of calls and each interface's facts.
#pragma once

#include <string>
#include <vector>

#include "mpi_shim/generator/table.hpp"

namespace mpisim::abi {

// A function of C or Fortran that is translated. Its place in the list names its signature.
struct Function {
  const table::Call* call = nullptr;
  std::vector<table::Parameter> parameters;  // in Fortran with ierror, and without the lengths of strings
  bool fortran = false;
  int attributeBytes = 0;

  int stringLengths() const;
  int arity() const { return static_cast<int>(parameters.size()) + stringLengths(); }
  // As gfortran calls it, after "mpi_" or "pmpi_".
  std::string fortranName() const;
};

std::vector<Function> functionsOf(const table::Table& table);

// For libmpisim.so.
std::string signatures(const table::Table& table);
std::string signatureNames(const table::Table& table);
// For every library of the C interfaces, and for Open MPI's library of the Fortran one.
std::string cEntryPoints(const table::Table& table);
std::string fortranEntryPoints(const table::Table& table, const std::string& factsFile);
// The constants of one interface, and the functions that it alone has.
std::string ownPart(const table::Table& table, const std::string& factsFile);

// Its place in the table.
int placeOfConstant(const table::Table& table, const std::string& name);

constexpr const char* kNotice = "// Generated from mpi_shim/table and mpi_shim/abi/libraries.\n";

}  // namespace mpisim::abi
