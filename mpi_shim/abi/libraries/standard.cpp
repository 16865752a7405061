// The standard interface is mpisim's own. Its library only finds where in the user's code a call comes from.
#include "mpi_shim/abi/libraries/library.hpp"

const bool mpisim::abi::kTranslates = false;
