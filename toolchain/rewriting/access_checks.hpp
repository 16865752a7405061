#pragma once

#include "toolchain/rewriting/edits.hpp"

namespace mpisim::rewriting {

// Inserts code that shows the runtime each load and store, and the buffers of library calls.
void checkAccesses(const Listing& listing, Edits& edits);

}  // namespace mpisim::rewriting
