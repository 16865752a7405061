#include "mpi_shim/communicators/creation.hpp"

#include <fmt/core.h>

#include <numeric>

#include "mpi_shim/collectives/exchange.hpp"
#include "mpi_shim/communicators/groups.hpp"
#include "mpi_shim/core/names.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

struct Wish {
  RankId worldRank;
  int side;  // 1 in the second group of an intercommunicator
  int colour;
  int key;
};

struct Seat {
  std::int32_t team = 0;
  std::int32_t rank = 0;
};

// The ranks of one colour.
struct Team {
  std::array<Group, 2> sides;
  Group bothSides;
};

[[noreturn]] void rejectKind(const Communicator& comm, const char* wanted, const char* fix) {
  rejectArgument(MPI_ERR_COMM,
                 fmt::format("{} needs an {}, but was given {}", currentCallName(), wanted,
                             describeHandle(HandleKind::Comm, comm.handle)),
                 fix);
}

}  // namespace

// Gives a Seat for each member, and then the teams.
Ref<Blob> formTeams(std::span<const Bytes> contributions, std::uint64_t /*argument*/) {
  std::vector<Wish> wishes;
  wishes.reserve(contributions.size());
  for (const Bytes contribution : contributions) wishes.push_back(readAs<Wish>(contribution));
  std::vector<int> order(wishes.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) {
    return std::tie(wishes[a].colour, wishes[a].side, wishes[a].key, a) <
           std::tie(wishes[b].colour, wishes[b].side, wishes[b].key, b);
  });

  std::vector<Seat> seats(wishes.size());
  std::vector<Team> teams;
  std::vector<RankId> members;
  for (auto next = order.begin(); next != order.end();) {
    members.clear();
    std::array<int, 2> sizes{};
    for (const int colour = wishes[*next].colour; next != order.end() && wishes[*next].colour == colour;
         ++next) {
      seats[*next] = {static_cast<std::int32_t>(teams.size()), sizes[wishes[*next].side]++};
      members.push_back(wishes[*next].worldRank);
    }
    const std::span<const RankId> all = members;
    teams.push_back({{Group::of(all.first(sizes[0])), Group::of(all.last(sizes[1]))}, Group::of(all)});
  }

  const Bytes seatBytes = std::as_bytes(std::span(seats));
  const Bytes teamBytes = std::as_bytes(std::span(teams));
  Ref<Blob> result = Blob::uninitialised(seatBytes.size() + teamBytes.size());
  std::copy(teamBytes.begin(), teamBytes.end(),
            std::copy(seatBytes.begin(), seatBytes.end(), result->storage()));
  return result;
}

CommunicatorExtras& extrasOf(Communicator& comm) {
  if (!comm.details) comm.details = std::make_unique<CommunicatorExtras>();
  return static_cast<CommunicatorExtras&>(*comm.details);
}

ContextId childContext(const Communicator& parent, std::uint64_t part) {
  // The complement keeps these apart from the small numbers that other purposes have.
  return deriveContext(parent.context, ~parent.collectivesBegun, part);
}

Ref<Communicator> makeCommunicator(const Communicator& parent, ContextId context, const Group& group,
                                   int rank) {
  Ref<Communicator> comm = new Communicator;
  comm->inheritErrorHandler(parent);
  comm->context = context;
  comm->group = group;
  comm->peers = group;
  comm->rank = rank;
  return comm;
}

void connect(Communicator& comm, const Group& remote, const Group& bothGroups) {
  comm.isInter = true;
  comm.peers = remote;
  CommunicatorExtras& extras = extrasOf(comm);
  extras.bothGroups = bothGroups;
  extras.localGroupIsFirst = bothGroups.worldRank(0) == comm.group.worldRank(0);
}

Ref<Communicator> copyOf(const Communicator& parent) {
  Ref<Communicator> copy = makeCommunicator(parent, childContext(parent), parent.group, parent.rank);
  if (parent.isInter) connect(*copy, parent.peers, findExtras(parent)->bothGroups);
  return copy;
}

Ref<Communicator> split(Communicator& comm, int colour, int key) {
  const Collective seating = Exchange(comm, CollectiveShape::Allgather).operation;
  const int side = seating.member == comm.rank ? 0 : 1;
  const Wish wish{comm.group.worldRank(comm.rank), side, colour, key};
  const Bytes result =
      combineAll(comm, asBytes(wish), Combiner::FormTeams, 0, CollectiveShape::Allgather).data;
  if (colour == MPI_UNDEFINED) return nullptr;

  const auto seat = readAs<Seat>(result, seating.member);
  const auto team = readAs<Team>(result.subspan(seating.members.size() * sizeof(Seat)), seat.team);
  const Group& remote = team.sides[1 - side];
  if (comm.isInter && remote.size() == 0) return nullptr;
  Ref<Communicator> part = makeCommunicator(comm, childContext(comm, colour), team.sides[side], seat.rank);
  if (comm.isInter) connect(*part, remote, team.bothSides);
  return part;
}

Ref<Communicator> meetAsGroup(Communicator& parent, const Group& members, std::uint64_t tag) {
  const int rank = members.indexOf(port::rank());
  if (rank < 0) return nullptr;
  // The meeting is the first collective of the new communicator.
  const ContextId place = deriveContext(parent.context, members.hash(), tag);
  const ContextId context = deriveContext(place, extrasOf(parent).groupMeetings[place]++);
  Ref<Communicator> made = makeCommunicator(parent, context, members, rank);
  synchronise(*made);
  return made;
}

std::uint64_t tagFor(std::string_view stringTag) {
  return Fingerprint::of(std::as_bytes(std::span(stringTag))).low | std::uint64_t{1} << 63;
}

MPI_Comm publishCommunicator(const Ref<Communicator>& comm) {
  return comm ? publish<MPI_Comm>(*comm) : MPI_COMM_NULL;
}

void requireIntra(const Communicator& comm) {
  if (comm.isInter)
    rejectKind(comm, "intracommunicator", "Join its two groups with MPI_Intercomm_merge first.");
}

void requireInter(const Communicator& comm) {
  if (!comm.isInter) rejectKind(comm, "intercommunicator", "Pass a communicator from MPI_Intercomm_create.");
}

}  // namespace mpisim::shim
