#include <fmt/core.h>

#include "mpi_shim/api/communicators.hpp"
#include "mpi_shim/api/errors.hpp"
#include "mpi_shim/collectives/mistakes.hpp"
#include "mpi_shim/communicators/creation.hpp"
#include "mpi_shim/communicators/groups.hpp"
#include "mpi_shim/communicators/hints.hpp"
#include "mpi_shim/core/families.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "mpi_shim/p2p/attached_buffer.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// By the standard a duplicate needs nothing from other ranks, but MPICH and Open MPI agree on its context.
Needs needsOfDuplication(const Communicator& comm) {
  const bool alone = comm.size() == 1 && !comm.isInter;
  return !alone && port::machineHas(Variation::CollectivesLeaveEarly) ? Needs::Nobody : Needs::Everyone;
}

class PendingDuplication final : public Exchange {
 public:
  explicit PendingDuplication(const Communicator& comm)
      : Exchange(comm, CollectiveShape::Barrier, needsOfDuplication(comm)) {}

  void deliver(const Completion& /*completion*/, const CallRecord* /*call*/) const override {
    if (made) made->isUnfinished = false;
  }

  Ref<Communicator> made;
};

// For calls that are collective by the standard, but in which neither MPICH nor Open MPI waits.
void synchroniseIfFreeingWaits(Communicator& comm) {
  if ((comm.size() > 1 || comm.isInter) && port::machineHas(Variation::FreeingWaits)) synchronise(comm);
}

Ref<Communicator> publishDuplicate(Communicator& comm, MPI_Info info, MPI_Comm& newcomm) {
  Ref<Communicator> copy = copyOf(comm);
  const CommunicatorExtras* extras = findExtras(comm);
  if (extras != nullptr && extras->topology) extrasOf(*copy).topology = extras->topology;
  takeHints(*copy, info);
  MPI_Comm handle = publishCommunicator(copy);
  try {
    copyAttributes(HandleKind::Comm, comm.handle, copy->handle);
  } catch (const CallFailed&) {
    retire(*copy);
    newcomm = MPI_COMM_NULL;
    throw;
  }
  newcomm = handle;
  return copy;
}

void checkSubgroup(const Group& group, const Communicator& comm) {
  const RankId outsider = firstOutsider(group, comm.group);
  if (outsider < 0) return;
  rejectArgument(MPI_ERR_GROUP,
                 fmt::format("the group given to {} contains rank {} of MPI_COMM_WORLD, which is not in {}",
                             currentCallName(), outsider, describeHandle(HandleKind::Comm, comm.handle)),
                 "Build the group from the MPI_Comm_group of the communicator that you pass.");
}

struct Proposal {
  Group group;
  std::int64_t worldRank;
};

// Two members, of which the second is in the group that the first gave, but gave another. Else {-1, -1}.
struct Conflict {
  int proposer = -1;
  int dissenter = -1;
};

// Ranks may give different groups, as long as all members of a group give that group.
void agreeOnGroups(Communicator& comm, const Group& group) {
  const Completion& completion =
      combineAll(comm, asBytes(Proposal{group, port::rank()}), Combiner::FindConflict);
  const auto conflict = readAs<Conflict>(completion.data);
  if (conflict.proposer < 0) return;
  const Group members = Exchange(comm, CollectiveShape::Allreduce).operation.members;
  const RankId proposer = members.worldRank(conflict.proposer);
  const RankId dissenter = members.worldRank(conflict.dissenter);
  const int other = port::rank() == dissenter ? conflict.proposer : conflict.dissenter;
  stopForDisagreement(
      {members.worldRank(other), completion.contributions[other].origin},
      fmt::format("in MPI_Comm_create, rank {} passes a group that contains rank {}, but rank {} passes a "
                  "different group",
                  proposer, dissenter, dissenter),
      "Have all members of a group pass that same group, with its ranks in the same order.");
}

bool namesTheNode(const std::string* resource) {
  return resource != nullptr &&
         (*resource == "mpi_shared_memory" || *resource == "hwloc://Machine" || *resource == "machine");
}

int colourForType(int type, const Communicator& comm, MPI_Info info) {
  const int node = port::nodeOf(port::rank());
  switch (type) {
    case MPI_COMM_TYPE_SHARED:
      return node;
    case MPI_COMM_TYPE_HW_GUIDED:
    case MPI_COMM_TYPE_RESOURCE_GUIDED: {
      const Hints hints = shim::hintsOf(info);
      const std::string* processSet = hints.find("mpi_pset_name");
      if (type == MPI_COMM_TYPE_RESOURCE_GUIDED && processSet != nullptr) {
        if (*processSet == "mpi://WORLD") return 0;
        if (*processSet == "mpi://SELF") return comm.rank;
      }
      return namesTheNode(hints.find("mpi_hw_resource_type")) ? node : MPI_UNDEFINED;
    }
    case MPI_COMM_TYPE_HW_UNGUIDED:
      return node;
    case MPI_UNDEFINED:
      return MPI_UNDEFINED;
    default:
      rejectArgument(MPI_ERR_ARG, fmt::format("MPI_Comm_split_type does not know the split type {}", type),
                     "Use MPI_COMM_TYPE_SHARED, or MPI_Comm_split for colours of your own.");
  }
}

void release(MPI_Comm& handle, bool waitsForOthers) {
  const Ref<Communicator> comm = &check::communicator(handle, "comm");
  if (isPredefined(handle)) {
    rejectArgument(MPI_ERR_COMM,
                   fmt::format("{} is predefined, and cannot be freed",
                               handle == MPI_COMM_WORLD ? "MPI_COMM_WORLD" : "MPI_COMM_SELF"),
                   "Free only the communicators that the program made.");
  }
  waitsForOthers ? synchronise(*comm) : synchroniseIfFreeingWaits(*comm);
  deleteAttributes(HandleKind::Comm, comm->handle);
  releaseAttachedBuffer(comm->context);
  retire(*comm);
  handle = MPI_COMM_NULL;
}

}  // namespace

Ref<Blob> findConflict(std::span<const Bytes> contributions, std::uint64_t /*argument*/) {
  const int size = static_cast<int>(contributions.size());
  const auto proposalOf = [&](int member) { return readAs<Proposal>(contributions[member]); };
  std::vector<RankId> worldRanks(size);
  for (int member = 0; member < size; ++member)
    worldRanks[member] = static_cast<RankId>(proposalOf(member).worldRank);
  const Group everyone = Group::of(worldRanks);

  std::vector<bool> leadsSoundGroup(size);
  for (int proposer = 0; proposer < size; ++proposer) {
    const Group group = proposalOf(proposer).group;
    if (group.size() == 0) continue;
    const int leader = everyone.indexOf(group.worldRank(0));
    if (leadsSoundGroup[leader] && proposalOf(leader).group == group) continue;
    for (int i = 0; i < group.size(); ++i) {
      const int member = everyone.indexOf(group.worldRank(i));
      if (proposalOf(member).group != group) return Blob::copyOf(asBytes(Conflict{proposer, member}));
    }
    leadsSoundGroup[leader] = true;
  }
  return Blob::copyOf(asBytes(Conflict{}));
}

void api::Comm_group(Communicator& comm, MPI_Group& group) { group = publishGroup(comm.group); }

void api::Comm_compare(Communicator& comm1, Communicator& comm2, int& result) {
  if (&comm1 == &comm2) {
    result = MPI_IDENT;
  } else if (comm1.isInter != comm2.isInter) {
    result = MPI_UNEQUAL;
  } else {
    // The four results are numbered from the most alike to the least.
    result = std::max({int{MPI_CONGRUENT}, compareGroups(comm1.group, comm2.group),
                       compareGroups(comm1.peers, comm2.peers)});
  }
}

void api::Comm_dup(Communicator& comm, MPI_Comm& newcomm) {
  Comm_dup_with_info(comm, MPI_INFO_NULL, newcomm);
}

void api::Comm_dup_with_info(Communicator& comm, MPI_Info info, MPI_Comm& newcomm) {
  Exchange duplication(comm, CollectiveShape::Barrier, needsOfDuplication(comm));
  launch(comm, duplication);
  publishDuplicate(comm, info, newcomm);
}

void api::Comm_idup(Communicator& comm, MPI_Comm& newcomm, MPI_Request& request) {
  Comm_idup_with_info(comm, MPI_INFO_NULL, newcomm, request);
}

void api::Comm_idup_with_info(Communicator& comm, MPI_Info info, MPI_Comm& newcomm, MPI_Request& request) {
  auto owned = std::make_unique<PendingDuplication>(comm);
  PendingDuplication& duplication = *owned;
  launchRequest(comm, std::move(owned), {Launch::Form::Nonblocking, &request});
  duplication.made = publishDuplicate(comm, info, newcomm);
  duplication.made->isUnfinished = true;
}

void api::Comm_create(Communicator& comm, MPI_Group group, MPI_Comm& newcomm) {
  const Group members = groupOf(group);
  checkSubgroup(members, comm);
  agreeOnGroups(comm, members);
  const int rank = members.indexOf(port::rank());
  if (comm.isInter) {
    newcomm = publishCommunicator(split(comm, rank < 0 ? MPI_UNDEFINED : 0, rank));
  } else if (rank < 0) {
    newcomm = MPI_COMM_NULL;
  } else {
    newcomm = publishCommunicator(makeCommunicator(comm, childContext(comm, members.hash()), members, rank));
  }
}

void api::Comm_create_group(Communicator& comm, MPI_Group group, int tag, MPI_Comm& newcomm) {
  requireIntra(comm);
  const Group members = groupOf(group);
  checkSubgroup(members, comm);
  newcomm = publishCommunicator(meetAsGroup(comm, members, tag));
}

void api::Comm_create_from_group(MPI_Group group, const char* stringtag, MPI_Info info,
                                 MPI_Errhandler errhandler, MPI_Comm& newcomm) {
  const Ref<Communicator> made = meetAsGroup(worldCommunicator(), groupOf(group), tagFor(stringtag));
  if (made) {
    Comm_set_errhandler(*made, errhandler);
    takeHints(*made, info);
  }
  newcomm = publishCommunicator(made);
}

void api::Comm_split(Communicator& comm, int color, int key, MPI_Comm& newcomm) {
  if (color < 0 && color != MPI_UNDEFINED) {
    rejectArgument(MPI_ERR_ARG, fmt::format("MPI_Comm_split was given the color {}", color),
                   "Use a color of 0 or more, or MPI_UNDEFINED to leave this rank out.");
  }
  newcomm = publishCommunicator(split(comm, color, key));
}

void api::Comm_split_type(Communicator& comm, int split_type, int key, MPI_Info info, MPI_Comm& newcomm) {
  Ref<Communicator> part = split(comm, colourForType(split_type, comm, info), key);
  if (part && split_type == MPI_COMM_TYPE_HW_UNGUIDED) {
    // It must give a proper part, and nodes are the only parts that a platform has.
    if (part->size() == comm.size()) {
      part = nullptr;
    } else if (info != MPI_INFO_NULL) {
      contentsOf(info).set("mpi_hw_resource_type", "mpi_shared_memory");
    }
  }
  if (part) takeHints(*part, info);
  newcomm = publishCommunicator(part);
}

void api::Get_hw_resource_info(MPI_Info& hw_info) { hw_info = publishInfo({{"hwloc://Machine", "true"}}); }

void api::Comm_free(MPI_Comm& comm) { release(comm, false); }

void api::Comm_disconnect(MPI_Comm& comm) { release(comm, true); }

void api::Comm_set_info(Communicator& comm, MPI_Info info) {
  synchroniseIfFreeingWaits(comm);
  takeHints(comm, info);
}

void api::Comm_get_info(Communicator& comm, MPI_Info& info_used) { info_used = publishInfo(hintsOf(comm)); }

void api::Comm_set_name(Communicator& comm, const char* comm_name) { setName(comm.handle, comm_name); }

void api::Comm_get_name(MPI_Comm comm, char* comm_name, int& resultlen) {
  resultlen = copyString(nameOf(valueOf(comm)), comm_name, MPI_MAX_OBJECT_NAME);
}

}  // namespace mpisim::shim
