#pragma once

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "simcore/base/engine_scope.hpp"
#include "simcore/protocol/engine.hpp"

namespace mpisim {

// The members of the groups that are not evenly spaced.
class GroupTable {
 public:
  void define(std::uint64_t id, std::span<const RankId> members) {
    const EngineScope engine;
    List& list = lists_[id];
    if (!list.members.empty()) return;
    list.members.assign(members.begin(), members.end());
    list.indicesByRank.resize(members.size());
    std::iota(list.indicesByRank.begin(), list.indicesByRank.end(), 0);
    std::sort(list.indicesByRank.begin(), list.indicesByRank.end(),
              [&](int a, int b) { return members[a] < members[b]; });
  }

  // Empty if it has not been defined.
  GroupList listOf(std::uint64_t id) const {
    const auto found = lists_.find(id);
    return found != lists_.end() ? GroupList{found->second.members, found->second.indicesByRank}
                                 : GroupList{};
  }

 private:
  struct List {
    std::vector<RankId> members;
    std::vector<int> indicesByRank;
  };
  std::unordered_map<std::uint64_t, List> lists_;
};

class EngineWithGroups : public Engine {
 public:
  void defineGroup(std::uint64_t id, std::span<const RankId> members) final { groups_.define(id, members); }
  GroupList groupList(std::uint64_t id) final { return groups_.listOf(id); }

  RankHost& host;

 protected:
  EngineWithGroups(RankHost& rankHost, int ranks, bool isExploring)
      : Engine(rankHost, ranks, isExploring), host(rankHost) {}
  ~EngineWithGroups() = default;

 private:
  GroupTable groups_;
};

}  // namespace mpisim
