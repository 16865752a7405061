// What compiled code for this processor looks like from outside.
#pragma once

#include "support/processor.hpp"

// clang-format off
#include MPISIM_FOR_PROCESSOR(simcore/base, conventions.hpp)
// clang-format on
