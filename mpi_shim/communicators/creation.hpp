// How communicators are made from one another.
#pragma once

#include <map>

#include "mpi_shim/core/communicator.hpp"
#include "mpi_shim/info/info.hpp"
#include "mpi_shim/topologies/topology.hpp"

namespace mpisim::shim {

struct CommunicatorExtras final : CommunicatorDetails {
  // An intercommunicator's collectives run over both groups, one after the other.
  Group bothGroups;
  bool localGroupIsFirst = true;

  Ref<const Topology> topology;
  Hints hints;
  Origin hintsGiven;
  // How often MPI_Comm_create_group has met in each context that it derived from this one.
  std::map<ContextId, std::uint64_t> groupMeetings;
};

// Null if it has needed none so far.
inline const CommunicatorExtras* findExtras(const Communicator& comm) {
  return static_cast<const CommunicatorExtras*>(comm.details.get());
}
CommunicatorExtras& extrasOf(Communicator& comm);

// A context that no other communicator has. Every member of `parent` asks for it after the same collective;
// `part` tells apart the communicators that one call makes.
ContextId childContext(const Communicator& parent, std::uint64_t part = 0);

// These two are local. The result has the parent's error handler, and no handle yet.
Ref<Communicator> makeCommunicator(const Communicator& parent, ContextId context, const Group& group,
                                   int rank);
// The same groups in childContext(parent): what a window or a file talks over, once it has had a collective
// on `parent`.
Ref<Communicator> copyOf(const Communicator& parent);

// Makes it an intercommunicator. `bothGroups` is in the same order on both sides.
void connect(Communicator& comm, const Group& remote, const Group& bothGroups);

// Collective. Null for the colour MPI_UNDEFINED.
Ref<Communicator> split(Communicator& comm, int colour, int key);

// Collective over `members` alone. Meetings with other members or another tag do not disturb it. Null on a
// rank that is not a member.
Ref<Communicator> meetAsGroup(Communicator& parent, const Group& members, std::uint64_t tag);
// Stands for a string tag. Never the same as an integer tag.
std::uint64_t tagFor(std::string_view stringTag);

// MPI_COMM_NULL for null.
MPI_Comm publishCommunicator(const Ref<Communicator>& comm);

// Reject with MPI_ERR_COMM.
void requireIntra(const Communicator& comm);
void requireInter(const Communicator& comm);

}  // namespace mpisim::shim
