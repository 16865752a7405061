#pragma once

#include "toolchain/rewriting/edits.hpp"

namespace mpisim::rewriting {

// Has each block of the watched copy add itself to the processor model's trace. Returns the blocks' codes, as
// lines for the end of the file.
std::string traceBlocks(const Listing& listing, Edits& edits);

}  // namespace mpisim::rewriting
