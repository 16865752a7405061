#pragma once

#include "toolchain/rewriting/edits.hpp"

namespace mpisim::rewriting {

enum class Copy : std::uint8_t { Plain, Watched };

// Inserts code that adds the executed instructions to `mpisim_executed`.
void countInstructions(const Listing& listing, Copy copy, Edits& edits);

}  // namespace mpisim::rewriting
