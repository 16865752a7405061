// The running rank's watches, by address.
#pragma once

#include "mpi_shim/watch/watch.hpp"

namespace mpisim::shim {

struct Interest {
  bool atOnce = false;
  bool inRuns = false;
};

// Who wants to hear of an access. Narrows `alike` to where the answer is the same.
Interest interestIn(Range touched, Access access, Range& alike);
// Up to `most` of the watches whose ranges meet `range`, and that see such an access.
std::vector<Watch*> watchesMeeting(Range range, Access access, std::size_t most);
void tellWatches(const Accesses& accesses, Watch::Told told);
void tellWatchesOfFreeing(Range block);

}  // namespace mpisim::shim
