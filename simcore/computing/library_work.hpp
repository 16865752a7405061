// The time of library calls whose code is not counted, from their arguments.
#pragma once

#include "simcore/base/library_code.hpp"
#include "simcore/computing/resident_memory.hpp"

namespace mpisim {

// `source` is 0 for a fill. The instructions are those that the caller's code has counted for it.
Work workOfCopy(std::uint64_t destination, std::uint64_t source, std::uint64_t bytes, const Core& core,
                ResidentMemory& resident);

// A thread's latest call of something that has the name of a routine of BLAS or LAPACK.
struct AlgebraCall {
  std::array<std::uint64_t, LibraryCode::kNoArgument> arguments{};
  std::uint64_t counter = 0;  // of instructions, as it began
};

// The values of the arguments that a term names.
struct TermSizes {
  std::int64_t a = 1;
  std::int64_t b = 1;
  std::int64_t c = 1;
  int option = 0;  // a letter, or one of CBLAS's constants
};

Work workOfTerm(LibraryCode term, const TermSizes& sizes, const Core& core);

}  // namespace mpisim
