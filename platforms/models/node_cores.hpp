#pragma once

#include <map>
#include <tuple>

#include "platforms/platform.hpp"

namespace mpisim {

// What each node's cores give to the ranks that are placed on it.
class NodeCores {
 public:
  NodeCores(const std::vector<Node>& nodes, const std::vector<int>& nodeOfRank) : shares_(nodes.size()) {
    std::vector<int> ranksOn(nodes.size());
    for (const int node : nodeOfRank) ++ranksOn[node];
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      const Node& node = nodes[index];
      const int ranks = ranksOn[index];
      if (ranks == 0) continue;
      anyShared_ |= ranks > 1;
      const auto [kind, isNew] = kinds_.try_emplace({node.processor.get(), node.speed, node.cores, ranks});
      if (isNew) {
        kind->second = {std::max(1.0, static_cast<double>(ranks) / node.cores) / node.speed,
                        coreOf(node.processor ? *node.processor : Processor{}, node.speed, node.cores,
                               std::min(ranks, node.cores)),
                        std::max(1.0, static_cast<double>(node.cores) / ranks)};
      }
      shares_[index] = &kind->second;
    }
  }

  struct Share {
    Seconds secondsPerInstruction = 0;
    Core core;
    double cores = 1;  // of each rank
  };
  const Share& of(int node) const { return *shares_[node]; }
  // Whether a node has several ranks.
  bool anyShared() const { return anyShared_; }

 private:
  std::map<std::tuple<const Processor*, double, int, int>, Share> kinds_;
  std::vector<const Share*> shares_;
  bool anyShared_ = false;
};

}  // namespace mpisim
