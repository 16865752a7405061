// Tags above the bound that every library has. A program may use them if any of its ranks asks for the real
// bound.
#pragma once

#include "simcore/protocol/operations.hpp"

namespace mpisim::shim {

void noteLargeTag(int tag);
void noteTagBoundAsked();

// The rank's contribution to the meeting in MPI_Finalize, and the verdict from those of all ranks.
Bytes wordOnTagBound();
void warnOfLargeTag(std::span<const Contribution> words);

}  // namespace mpisim::shim
