#include <fmt/core.h>

#include "mpi_shim/api/communicators.hpp"
#include "mpi_shim/api/errors.hpp"
#include "mpi_shim/collectives/exchange.hpp"
#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/communicators/groups.hpp"
#include "mpi_shim/communicators/hints.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// Of no datatype, so that no message of the program has it.
constexpr Signature kIntroductionSignature{.hash = 0x6c656164};

// What one leader tells the other.
struct Introduction {
  Group group;
  ContextId unique = 0;
};

// What a leader tells its group.
struct Plan {
  Group remote;
  Group bothGroups;
  ContextId context = 0;
};

void checkLeader(int rank, int size, const char* name) {
  if (rank >= 0 && rank < size) return;
  rejectArgument(MPI_ERR_RANK,
                 fmt::format("{} was given {} = {}, but there are {} ranks to choose from", currentCallName(),
                             name, rank, size),
                 "Give local_leader as a rank in the local group, and remote_leader as one in peer_comm or "
                 "remote_group.");
}

// As in Open MPI, these are ordinary messages, which the program's own may be confused with.
Introduction meetOtherLeader(const Introduction& own, const Communicator& peerComm, int remoteLeader,
                             int tag) {
  const RankId leader = peerComm.peers.worldRank(remoteLeader);
  port::send({.destination = leader,
              .context = peerComm.context,
              .tag = tag,
              .rankInCommunicator = peerComm.rank,
              .mode = SendMode::Immediate,
              .signature = kIntroductionSignature,
              .origin = currentOrigin()},
             asBytes(own));
  port::receive({.request = blockingRequest(),
                 .source = leader,
                 .context = peerComm.context,
                 .tag = tag,
                 .origin = currentOrigin()});
  const Completion& message = awaitCompletion();
  if (message.signature != kIntroductionSignature) {
    stopWithError({.code = "type-mismatch",
                   .message = fmt::format("{} receives a message of the program, which has its tag {}",
                                          currentCallName(), tag),
                   .fix = "Give {@0} a tag that no pending message between the leaders has, or a duplicate "
                          "of the communicator as peer_comm.",
                   .places = {here("the leaders exchange messages here"),
                              placeOf(leader, message.sender, "this message is taken for one of them")}});
  }
  return readAs<Introduction>(message.data);
}

Plan planFor(const Introduction& own, const Introduction& other) {
  const bool ownIsFirst = own.group.worldRank(0) < other.group.worldRank(0);
  const Introduction& first = ownIsFirst ? own : other;
  const Introduction& second = ownIsFirst ? other : own;
  return {other.group, unionOf(first.group, second.group), deriveContext(first.unique, second.unique)};
}

// `peers`, `remoteLeader` and `tag` matter only at the leader.
Ref<Communicator> bridge(Communicator& local, int leader, const Communicator* peers, int remoteLeader,
                         int tag) {
  checkLeader(leader, local.size(), "local_leader");
  if (local.rank == leader) checkLeader(remoteLeader, peers->peers.size(), "remote_leader");
  agreeOn(local, asBytes(leader), "local_leader");

  Plan plan;
  if (local.rank == leader) {
    const Introduction own{local.group, childContext(local)};
    const bool leadsBoth = local.group.indexOf(peers->peers.worldRank(remoteLeader)) >= 0;
    plan = planFor(own, leadsBoth ? own : meetOtherLeader(own, *peers, remoteLeader, tag));
  }
  plan = readAs<Plan>(shareFromRoot(local, leader, asBytes(plan)));
  if (plan.bothGroups.size() != local.size() + plan.remote.size()) {
    rejectArgument(MPI_ERR_COMM, fmt::format("the two groups of {} have ranks in common", currentCallName()),
                   "Give remote_leader as the rank, in peer_comm, of the leader of a separate group.");
  }
  Ref<Communicator> made = makeCommunicator(local, plan.context, local.group, local.rank);
  connect(*made, plan.remote, plan.bothGroups);
  return made;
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
  const Communicator* peers = nullptr;
  if (local_comm.rank == local_leader) {
    peers = &check::communicator(peer_comm, "peer_comm");
    check::tag(tag, "tag");
  }
  newintercomm = publishCommunicator(bridge(local_comm, local_leader, peers, remote_leader, tag));
}

void api::Intercomm_create_from_groups(MPI_Group local_group, int local_leader, MPI_Group remote_group,
                                       int remote_leader, const char* stringtag, MPI_Info info,
                                       MPI_Errhandler errhandler, MPI_Comm& newintercomm) {
  newintercomm = MPI_COMM_NULL;
  const Group remote = groupOf(remote_group);
  if (remote.size() == 0) return;
  const std::uint64_t tag = tagFor(stringtag);
  const Ref<Communicator> local = meetAsGroup(worldCommunicator(), groupOf(local_group), tag);
  if (!local) return;

  Communicator leaders;
  leaders.context = tag;
  leaders.peers = remote;
  const Ref<Communicator> made = bridge(*local, local_leader, &leaders, remote_leader, 0);
  Comm_set_errhandler(*made, errhandler);
  takeHints(*made, info);
  newintercomm = publishCommunicator(made);
}

void api::Intercomm_merge(Communicator& intercomm, int high, MPI_Comm& newintracomm) {
  requireInter(intercomm);
  // Split both groups, seen as one communicator, with `high` as the key.
  const Collective seating = Exchange(intercomm, CollectiveShape::Allgather).operation;
  const Ref<Communicator> whole =
      makeCommunicator(intercomm, intercomm.context, seating.members, seating.member);
  whole->collectivesBegun = intercomm.collectivesBegun++;
  // Between groups with the same `high`, the order is up to the library.
  const bool yields = port::machineHas(Variation::MergesOtherWay) && findExtras(intercomm)->localGroupIsFirst;
  const Ref<Communicator> merged = split(*whole, 0, (high != 0 ? 2 : 0) + (yields ? 1 : 0));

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
