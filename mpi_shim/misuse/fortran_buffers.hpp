// What other checks need to know about the buffers of a Fortran call.
#pragma once

#include <optional>

#include "mpi_shim/misuse/fortran_call.hpp"
#include "mpi_shim/variables/variable_query.hpp"

namespace mpisim::shim {

struct FortranBuffers {
  const FortranRoutine* routine = nullptr;
  Address site = 0;
  FortranCall::Buffers addresses{};
};

// Those of the non-blocking call that returned last. A compiler frees its temporary copies at once, before
// any other rank runs, so this is no part of a rank's state.
inline FortranBuffers justLent;
// Stops the rank if that call's own statement is about to free one of them.
void checkNotTemporary(const void* block, const void* freedBy);

// The name and type of the argument that the current call was given at this address, if that tells what
// `datatype` must be. Only if costly checks are on.
std::optional<DeclaredVariable> fortranBufferAt(const void* address, std::string_view datatype);

}  // namespace mpisim::shim
