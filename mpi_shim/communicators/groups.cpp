#include "mpi_shim/communicators/groups.hpp"

#include <fmt/core.h>

#include "mpi_shim/api/groups.hpp"
#include "mpi_shim/collectives/mistakes.hpp"
#include "mpi_shim/errors/mistake.hpp"
#include "mpi_shim/misuse/checks.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

struct GroupObject final : Object {
  explicit GroupObject(const Group& members) : Object(HandleKind::Group), group(members) {}
  Group group;
};

int rankOrUndefined(const Group& group, RankId worldRank) {
  const int index = group.indexOf(worldRank);
  return index < 0 ? MPI_UNDEFINED : index;
}

// Appends the members of `group` that are in `other`, or those that are not.
void appendFiltered(std::vector<RankId>& members, const Group& group, const Group& other, bool inOther) {
  for (int i = 0; i < group.size(); ++i) {
    if ((other.indexOf(group.worldRank(i)) >= 0) == inOther) members.push_back(group.worldRank(i));
  }
}

Group filtered(const Group& group, const Group& other, bool inOther) {
  std::vector<RankId> members;
  appendFiltered(members, group, other, inOther);
  return Group::of(members);
}

// Ranks of a group, as `count` steps from `first`.
struct Progression {
  int first = 0;
  int step = 1;
  int count = 1;
};

// Ranks of a group, each chosen at most once. The usual choices, of one range or of all but the first or last
// ranks, take no time in proportion to the group.
class Selection {
 public:
  Selection(MPI_Group handle, int n, const int* ranks) : group_(groupOf(handle)), errorCode_(MPI_ERR_RANK) {
    check::array(ranks, n, sizeof *ranks, "ranks");
    for (int i = 0; i < n; ++i) parts_.push_back({checked(ranks[i])});
  }

  Selection(MPI_Group handle, int n, const int (*ranges)[3])
      : group_(groupOf(handle)), errorCode_(MPI_ERR_ARG) {
    for (int i = 0; i < n; ++i) {
      const int first = checked(ranges[i][0]);
      const long distance = long{ranges[i][1]} - first;
      const int step = ranges[i][2];
      if (step == 0 || (distance != 0 && (distance < 0) != (step < 0))) {
        rejectArgument(MPI_ERR_ARG,
                       fmt::format("in {}, a stride of {} does not lead from {} to {}", currentCallName(),
                                   step, first, ranges[i][1]),
                       "Give each range as {first, last, stride}, with a stride that points towards last.");
      }
      checked(static_cast<int>(first + distance / step * step));
      parts_.push_back({first, step, static_cast<int>(distance / step) + 1});
    }
  }

  Group included() const {
    if (parts_.size() == 1) return group_.slice(parts_[0].first, parts_[0].step, parts_[0].count);
    std::vector<RankId> members;
    mark([&](int rank) { members.push_back(group_.worldRank(rank)); });
    return Group::of(members);
  }

  Group excluded() const {
    if (parts_.size() == 1 && parts_[0].step == 1) {
      const int left = group_.size() - parts_[0].count;
      if (parts_[0].first == 0) return group_.slice(parts_[0].count, 1, left);
      if (parts_[0].first == left) return group_.slice(0, 1, left);
    }
    const std::vector<bool> chosen = mark([](int /*rank*/) {});
    std::vector<RankId> others;
    for (int rank = 0; rank < group_.size(); ++rank) {
      if (!chosen[rank]) others.push_back(group_.worldRank(rank));
    }
    return Group::of(others);
  }

 private:
  int checked(int rank) const {
    if (rank >= 0 && rank < group_.size()) return rank;
    rejectArgument(
        errorCode_,
        fmt::format("{} names rank {}, but the group has {} members", currentCallName(), rank, group_.size()),
        "Name only ranks from 0 to one less than the size of the group.");
  }

  // Visits the chosen ranks in order, and returns which they were.
  template <class Visit>
  std::vector<bool> mark(Visit visit) const {
    std::vector<bool> chosen(group_.size());
    for (const Progression& part : parts_) {
      for (int i = 0; i < part.count; ++i) {
        const int rank = part.first + i * part.step;
        if (chosen[rank]) {
          rejectArgument(errorCode_, fmt::format("{} names rank {} twice", currentCallName(), rank),
                         "Name each rank at most once.");
        }
        chosen[rank] = true;
        visit(rank);
      }
    }
    return chosen;
  }

  Group group_;
  int errorCode_;
  std::vector<Progression> parts_;
};

}  // namespace

Group groupOf(MPI_Group handle) {
  return isPredefined(handle) ? Group{} : objectOf<GroupObject>(handle).group;
}

MPI_Group publishGroup(const Group& group) {
  return group.size() == 0 ? MPI_GROUP_EMPTY : publish<MPI_Group>(*new GroupObject(group));
}

RankId firstOutsider(const Group& part, const Group& whole) {
  if (part == whole || whole.size() == port::worldSize()) return -1;
  for (int i = 0; i < part.size(); ++i) {
    if (whole.indexOf(part.worldRank(i)) < 0) return part.worldRank(i);
  }
  return -1;
}

int compareGroups(const Group& first, const Group& second) {
  if (first == second) return MPI_IDENT;
  return first.size() == second.size() && firstOutsider(first, second) < 0 ? MPI_SIMILAR : MPI_UNEQUAL;
}

Group unionOf(const Group& first, const Group& second) {
  std::vector<RankId> members = first.members();
  appendFiltered(members, second, first, false);
  return Group::of(members);
}

void api::Group_size(MPI_Group group, int& size) { size = groupOf(group).size(); }

void api::Group_rank(MPI_Group group, int& rank) { rank = rankOrUndefined(groupOf(group), port::rank()); }

void api::Group_translate_ranks(MPI_Group group1, int n, const int* ranks1, MPI_Group group2, int* ranks2) {
  check::array(ranks1, n, sizeof *ranks1, "ranks1");
  check::array(ranks2, n, sizeof *ranks2, "ranks2");
  const Group from = groupOf(group1);
  const Group to = groupOf(group2);
  for (int i = 0; i < n; ++i) {
    const int rank = ranks1[i];
    if (rank != MPI_PROC_NULL && (rank < 0 || rank >= from.size())) {
      rejectElement(MPI_ERR_RANK, "ranks1", i, rank,
                    fmt::format("Use ranks of the first group, which has {} members.", from.size()));
    }
    ranks2[i] = rank == MPI_PROC_NULL ? MPI_PROC_NULL : rankOrUndefined(to, from.worldRank(rank));
  }
}

void api::Group_compare(MPI_Group group1, MPI_Group group2, int& result) {
  result = compareGroups(groupOf(group1), groupOf(group2));
}

void api::Group_union(MPI_Group group1, MPI_Group group2, MPI_Group& newgroup) {
  newgroup = publishGroup(unionOf(groupOf(group1), groupOf(group2)));
}

void api::Group_intersection(MPI_Group group1, MPI_Group group2, MPI_Group& newgroup) {
  newgroup = publishGroup(filtered(groupOf(group1), groupOf(group2), true));
}

void api::Group_difference(MPI_Group group1, MPI_Group group2, MPI_Group& newgroup) {
  newgroup = publishGroup(filtered(groupOf(group1), groupOf(group2), false));
}

void api::Group_incl(MPI_Group group, int n, const int* ranks, MPI_Group& newgroup) {
  newgroup = publishGroup(Selection(group, n, ranks).included());
}

void api::Group_excl(MPI_Group group, int n, const int* ranks, MPI_Group& newgroup) {
  newgroup = publishGroup(Selection(group, n, ranks).excluded());
}

void api::Group_range_incl(MPI_Group group, int n, int (*ranges)[3], MPI_Group& newgroup) {
  newgroup = publishGroup(Selection(group, n, ranges).included());
}

void api::Group_range_excl(MPI_Group group, int n, int (*ranges)[3], MPI_Group& newgroup) {
  newgroup = publishGroup(Selection(group, n, ranges).excluded());
}

void api::Group_free(MPI_Group& group) {
  if (!isPredefined(group)) retire(objectOf<GroupObject>(group));
  group = MPI_GROUP_NULL;
}

}  // namespace mpisim::shim
