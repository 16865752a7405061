#pragma once

#include "tests/core/program.hpp"

namespace mpisim::model {

Program randomProgram(std::uint64_t seed);

}  // namespace mpisim::model
