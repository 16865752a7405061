#include "simcore/protocol/group.hpp"

#include <algorithm>

#include "simcore/base/fingerprint.hpp"
#include "simcore/protocol/engine.hpp"

namespace mpisim {
namespace {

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

  const std::uint64_t id = Fingerprint::of(std::as_bytes(members)).low | 1;
  Engine::active->defineGroup(id, members);
  return {0, 0, size, id};
}

RankId Group::listed(int index) const { return Engine::active->groupList(listId_).members[index]; }

int Group::indexOf(RankId rank) const {
  if (listId_ != 0) {
    const GroupList list = Engine::active->groupList(listId_);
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
