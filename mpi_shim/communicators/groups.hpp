#pragma once

#include <mpi.h>

#include "simcore/protocol/group.hpp"

namespace mpisim::shim {

// What a checked handle stands for.
Group groupOf(MPI_Group handle);
// A new handle, or MPI_GROUP_EMPTY.
MPI_Group publishGroup(const Group& group);

// MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL.
int compareGroups(const Group& first, const Group& second);
// A world rank that is in `part` but not in `whole`, or -1.
RankId firstOutsider(const Group& part, const Group& whole);
// The members of `first`, then those of `second` that are not among them.
Group unionOf(const Group& first, const Group& second);

}  // namespace mpisim::shim
