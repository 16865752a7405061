// The texts that are made from the table.
#pragma once

#include "mpi_shim/generator/table.hpp"

namespace mpisim::table {

// The functions that a family must define.
std::string apiHeader(const Family& family);
// Its exported MPI_ and PMPI_ functions.
std::string entryPoints(const Family& family);

}  // namespace mpisim::table
