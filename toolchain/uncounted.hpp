#pragma once

#include "toolchain/words.hpp"

namespace mpisim::toolchain {

// Sentences about code of the program that takes no simulated time, or that `run` leaves out.
Words remarksOnComputation(const std::string& executable);

}  // namespace mpisim::toolchain
