// Blocking collectives for the shim's own use. They go by the name of the current MPI call, which every
// member must be in. Answers last until the rank's next call that blocks.
#pragma once

#include <cstring>

#include "mpi_shim/collectives/combiners.hpp"
#include "mpi_shim/core/communicator.hpp"
#include "simcore/protocol/operations.hpp"

namespace mpisim::shim {

// The value must have no padding, as its bytes are hashed.
template <class T>
Bytes asBytes(const T& value) {
  static_assert(std::has_unique_object_representations_v<T>);
  return std::as_bytes(std::span(&value, 1));
}

// Element `index` of an array at any alignment.
template <class T>
T readAs(Bytes bytes, std::size_t index = 0) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes.data() + index * sizeof(T), sizeof(T));
  return value;
}

void synchronise(Communicator& comm);
// Gives every member the root's bytes. Only for intracommunicators.
Bytes shareFromRoot(Communicator& comm, int root, Bytes data);
// Gives every member's bytes, by rank.
std::span<const Contribution> shareWithAll(Communicator& comm, Bytes own);
// Gives in `data` what `combiner` makes of every member's bytes. The work is done once for all.
const Completion& combineAll(Communicator& comm, Bytes own, Combiner combiner, std::uint64_t argument = 0,
                             CollectiveShape shape = CollectiveShape::Allreduce);
// Synchronises, and stops with a finding unless all members give the same bytes. `what` names the
// arguments, as in "dims and periods".
void agreeOn(Communicator& comm, Bytes value, const char* what);

}  // namespace mpisim::shim
