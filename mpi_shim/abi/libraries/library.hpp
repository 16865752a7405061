// What the generated sources of each library begin with.
#pragma once

#include "mpi_shim/abi/facts.hpp"

#define FRAME __builtin_frame_address(0)

namespace mpisim::abi {

[[gnu::visibility("hidden")]] extern const bool kTranslates;

// What MPI_COMM_DUP_FN does.
inline int copyAttribute(void* value, void** copy, int* flag) {
  *copy = value;
  *flag = 1;
  return 0;
}

}  // namespace mpisim::abi

using mpisim::abi::kTranslates;
using mpisim::abi::Word;
