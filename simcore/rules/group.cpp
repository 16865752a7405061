#include "simcore/rules/group.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "simcore/base/engine_scope.hpp"
#include "simcore/base/fingerprint.hpp"

namespace mpisim {
namespace {

struct MemberList {
  std::vector<RankId> members;
  std::vector<int> indicesByRank;
};

// Never destroyed: a static destructor would be registered with whichever rank came first.
std::unordered_map<std::uint64_t, MemberList>& lists() {
  static auto* const all = new std::unordered_map<std::uint64_t, MemberList>;
  return *all;
}

bool evenlySpaced(std::span<const RankId> members) {
  for (std::size_t i = 2; i < members.size(); ++i) {
    if (members[i] - members[i - 1] != members[1] - members[0]) return false;
  }
  return true;
}

}  // namespace

Group Group::of(std::span<const RankId> members) {
  const int size = static_cast<int>(members.size());
  if (size == 0) return {};
  if (evenlySpaced(members)) return {members[0], size > 1 ? members[1] - members[0] : 0, size, 0};

  const EngineScope engine;
  const std::uint64_t id = Fingerprint::of(std::as_bytes(members)).low | 1;
  MemberList& list = lists()[id];
  if (list.members.empty()) {
    list.members.assign(members.begin(), members.end());
    list.indicesByRank.resize(size);
    std::iota(list.indicesByRank.begin(), list.indicesByRank.end(), 0);
    std::sort(list.indicesByRank.begin(), list.indicesByRank.end(),
              [&](int a, int b) { return members[a] < members[b]; });
  }
  return {0, 0, size, id};
}

RankId Group::listed(int index) const { return lists().find(listId_)->second.members[index]; }

int Group::indexOf(RankId rank) const {
  if (listId_ != 0) {
    const MemberList& list = lists().find(listId_)->second;
    const auto found = std::partition_point(list.indicesByRank.begin(), list.indicesByRank.end(),
                                            [&](int index) { return list.members[index] < rank; });
    return found != list.indicesByRank.end() && list.members[*found] == rank ? *found : -1;
  }
  const int index = stride_ == 0 ? 0 : (rank - first_) / stride_;
  return index >= 0 && index < size_ && worldRank(index) == rank ? index : -1;
}

Group Group::slice(int first, int step, int size) const {
  if (size == 0) return {};
  if (listId_ == 0) return {worldRank(first), size > 1 ? step * stride_ : 0, size, 0};
  std::vector<RankId> chosen(size);
  for (int i = 0; i < size; ++i) chosen[i] = listed(first + i * step);
  return of(chosen);
}

std::vector<RankId> Group::members() const {
  std::vector<RankId> all(size_);
  for (int i = 0; i < size_; ++i) all[i] = worldRank(i);
  return all;
}

std::uint64_t Group::hash() const {
  return Fingerprint{}.add(first_).add(stride_).add(size_).add(listId_).low;
}

}  // namespace mpisim
