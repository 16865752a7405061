// Which MPI calls a compiled file makes, whatever language and spelling it makes them in.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mpisim {

// The symbols that an object file or an executable takes from elsewhere. Throws Refusal.
std::vector<std::string> importedSymbols(const std::string& path);

// "MPI_Bcast" for MPI_Bcast_c, PMPI_Bcast, mpi_bcast_ and mpi_bcast_f08_. Empty if it is not MPI's.
std::string callNamedBy(std::string_view symbol);

// In `pattern`, * stands for any letters. Letter case makes no difference.
bool callMatches(const std::string& pattern, const std::string& call);

}  // namespace mpisim
