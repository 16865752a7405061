#pragma once

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "simcore/base/engine_scope.hpp"
#include "simcore/protocol/engine.hpp"

namespace mpisim {

// The part of an engine that keeps the members of groups.
class EngineWithGroups : public Engine {
 public:
  void defineGroup(std::uint64_t id, std::span<const RankId> members) final {
    const EngineScope engine;
    List& list = lists_[id];
    if (!list.members.empty()) return;
    list.members.assign(members.begin(), members.end());
    list.indicesByRank.resize(members.size());
    std::iota(list.indicesByRank.begin(), list.indicesByRank.end(), 0);
    std::sort(list.indicesByRank.begin(), list.indicesByRank.end(),
              [&](int a, int b) { return members[a] < members[b]; });
  }

  GroupList groupList(std::uint64_t id) final {
    const List& list = lists_.find(id)->second;
    return {list.members, list.indicesByRank};
  }

 protected:
  using Engine::Engine;
  ~EngineWithGroups() = default;

 private:
  struct List {
    std::vector<RankId> members;
    std::vector<int> indicesByRank;
  };
  std::unordered_map<std::uint64_t, List> lists_;
};

}  // namespace mpisim
