// What instructions may do without calling the runtime. The slots belong to the process and hold only what
// can be worked out again, so they are closed whenever another rank, or another state, takes its turn.
#pragma once

#include "mpi_shim/watch/watch.hpp"
#include "simcore/base/hook_area.hpp"

namespace mpisim::shim::slots {

// Lets the instructions of a slot access `range`, which lies around `address`.
void allow(AccessCode code, Address address, Range range);
// Adds `access` to the slot's run, or delivers that and begins another, which may go on within `range`.
void record(AccessCode code, const Accesses& access, Range range);

// Closes at least the slots that allow any of `range`.
void closeAround(Range range);
// The same, and quicker, for a block of the heap.
void closeBlock(Range block);
// Their runs must have been delivered, or are lost.
void closeAll();

}  // namespace mpisim::shim::slots
