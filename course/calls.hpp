// Which MPI call a symbol stands for, in whatever language and spelling.
#pragma once

#include <string>
#include <string_view>

namespace mpisim {

// "MPI_Bcast" for MPI_Bcast_c, PMPI_Bcast, mpi_bcast_ and mpi_bcast_f08_. Empty if it is not MPI's.
std::string callNamedBy(std::string_view symbol);

// Such a function reaches any call by a name in a text.
bool looksUpSymbols(std::string_view symbol);

// In `pattern`, * stands for any letters. Letter case makes no difference.
bool callMatches(const std::string& pattern, const std::string& call);

}  // namespace mpisim
