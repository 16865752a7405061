#pragma once

#include "toolchain/rewriting/edits.hpp"

namespace mpisim::rewriting {

// Tells the processor model of a call that moves much memory, or goes to BLAS or LAPACK.
void describeLibraryCall(const Listing& listing, std::size_t index, Edits& edits);

}  // namespace mpisim::rewriting
