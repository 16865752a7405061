#pragma once

#include "toolchain/words.hpp"

namespace mpisim::toolchain {

// The sources and libraries of the program whose computation takes no simulated time.
Words uncountedParts(const std::string& executable);
// Sentences about work that the program tells `run` to leave out.
Words remarksOnComputation(const std::string& executable);

}  // namespace mpisim::toolchain
