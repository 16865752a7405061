#pragma once

#include "toolchain/rewriting/edits.hpp"

namespace mpisim::rewriting {

// Has each block of the watched copy add itself to the processor model's trace. Returns the blocks' codes, as
// lines for the end of the file.
std::string traceBlocks(const Listing& listing, Edits& edits);

// What stands for the variable at that offset in a function's frame.
MicroOperation::Holder slotOfFrame(std::int64_t offset, std::size_t function);

}  // namespace mpisim::rewriting
