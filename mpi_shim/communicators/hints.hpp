// A communicator's hints, and the promises that the program makes with them.
#pragma once

#include "mpi_shim/core/call.hpp"
#include "mpi_shim/core/communicator.hpp"
#include "mpi_shim/info/info.hpp"

namespace mpisim::shim {

Hints hintsOf(const Communicator& comm);
void takeHints(Communicator& comm, MPI_Info info);

constexpr const char* kNoAnySourceHint = "mpi_assert_no_any_source";
constexpr const char* kNoAnyTagHint = "mpi_assert_no_any_tag";
constexpr const char* kExactLengthHint = "mpi_assert_exact_length";

// `deed` goes on from the name of `call`.
[[gnu::cold]] void reportBrokenHint(const Communicator& comm, const char* hint, const CallRecord& call,
                                    const std::string& deed);

}  // namespace mpisim::shim
