#include <fmt/core.h>

#include "mpi_shim/api/communicators.hpp"
#include "mpi_shim/collectives/exchange.hpp"
#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/communicators/groups.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/rules/port.hpp"

namespace mpisim::shim {
namespace {

constexpr std::uint64_t kLeadersPurpose = 0x6c656164;

// What one leader tells the other.
struct Introduction {
  Group group;
  ContextId unique = 0;
};

// What a leader tells its group.
struct Bridge {
  Group remote;
  Group bothGroups;
  ContextId context = 0;
};

void checkLeader(int rank, int size, const char* name) {
  if (rank >= 0 && rank < size) return;
  rejectArgument(MPI_ERR_RANK,
                 fmt::format("MPI_Intercomm_create was given {} = {}, but its communicator has {} ranks",
                             name, rank, size),
                 "Give local_leader as a rank in local_comm, and remote_leader as a rank in peer_comm.");
}

Introduction meetOtherLeader(const Introduction& own, const Communicator& peerComm, int remoteLeader,
                             int tag) {
  const ContextId context = deriveContext(peerComm.context, kLeadersPurpose);
  const RankId leader = peerComm.peers.worldRank(remoteLeader);
  port::send({.destination = leader,
              .context = context,
              .tag = tag,
              .mode = SendMode::Immediate,
              .origin = currentOrigin()},
             asBytes(own));
  port::receive({.request = kBlockingRequest,
                 .source = leader,
                 .context = context,
                 .tag = tag,
                 .origin = currentOrigin()});
  return readAs<Introduction>(awaitCompletion().data);
}

Bridge buildBridge(const Introduction& own, const Introduction& other) {
  const bool ownIsFirst = own.group.worldRank(0) < other.group.worldRank(0);
  const Introduction& first = ownIsFirst ? own : other;
  const Introduction& second = ownIsFirst ? other : own;
  return {other.group, unionOf(first.group, second.group), deriveContext(first.unique, second.unique)};
}

}  // namespace

void api::Comm_test_inter(Communicator& comm, int& flag) { flag = comm.isInter; }

void api::Comm_remote_size(Communicator& comm, int& size) {
  requireInter(comm);
  size = comm.peers.size();
}

void api::Comm_remote_group(Communicator& comm, MPI_Group& group) {
  requireInter(comm);
  group = publishGroup(comm.peers);
}

void api::Intercomm_create(Communicator& local_comm, int local_leader, MPI_Comm peer_comm, int remote_leader,
                           int tag, MPI_Comm& newintercomm) {
  requireIntra(local_comm);
  checkLeader(local_leader, local_comm.size(), "local_leader");
  const Communicator* peers = nullptr;
  if (local_comm.rank == local_leader) {
    peers = &check::communicator(peer_comm, "peer_comm");
    checkLeader(remote_leader, peers->peers.size(), "remote_leader");
    check::tag(tag, "tag");
  }
  agreeOn(local_comm, asBytes(local_leader), "local_leader");

  Bridge bridge;
  if (peers != nullptr) {
    const Introduction own{local_comm.group, childContext(local_comm)};
    const bool leadsBoth = local_comm.group.indexOf(peers->peers.worldRank(remote_leader)) >= 0;
    bridge = buildBridge(own, leadsBoth ? own : meetOtherLeader(own, *peers, remote_leader, tag));
  }
  bridge = readAs<Bridge>(shareFromRoot(local_comm, local_leader, asBytes(bridge)));
  if (bridge.bothGroups.size() != local_comm.size() + bridge.remote.size()) {
    rejectArgument(MPI_ERR_COMM, "the two groups of MPI_Intercomm_create have ranks in common",
                   "Give remote_leader as the rank, in peer_comm, of the leader of a separate group.");
  }

  const Ref<Communicator> made =
      makeCommunicator(local_comm, bridge.context, local_comm.group, local_comm.rank);
  connect(*made, bridge.remote, bridge.bothGroups);
  newintercomm = publishCommunicator(made);
}

void api::Intercomm_merge(Communicator& intercomm, int high, MPI_Comm& newintracomm) {
  requireInter(intercomm);
  // Split both groups, seen as one communicator, with `high` as the key.
  const Collective seating = Exchange(intercomm, CollectiveShape::Allgather).operation;
  const Ref<Communicator> whole =
      makeCommunicator(intercomm, intercomm.context, seating.members, seating.member);
  whole->collectivesBegun = intercomm.collectivesBegun++;
  const Ref<Communicator> merged = split(*whole, 0, high != 0);

  const int first = merged->rank - intercomm.rank;
  const bool keptTogether = (first == 0 || first == intercomm.peers.size()) &&
                            merged->group.worldRank(first) == intercomm.group.worldRank(0);
  if (!keptTogether) {
    stopWithError({"collective-arguments-differ",
                   "ranks in the same group call MPI_Intercomm_merge with different values of high",
                   "Pass one value of high on all ranks of a group."});
  }
  newintracomm = publishCommunicator(merged);
}

}  // namespace mpisim::shim
