// The environment variables in which MPICH's and Open MPI's launchers tell a rank who it is, such as
// PMI_RANK. A rank that changes `environ` costs memory, and time at every switch. So getenv makes them up on
// demand, and they enter `environ` only where more than getenv will look.
#pragma once

#include "simcore/ranks/program_layout.hpp"

namespace mpisim::rank_variables {

// Call before the environment is copied for the ranks.
void prepare(int ranks, const ProgramLayout& layout);

// These two as the rank.
void startRank();
// In place of all these.
void setInOwnProcess(int rankOnNode, int sizeOfNode);
void putIntoEnvironment();

}  // namespace mpisim::rank_variables
