// What the network models have in common: a platform, and where the ranks are on it.
#pragma once

#include "platforms/platform.hpp"
#include "simcore/timing/hardware.hpp"

namespace mpisim {

struct PlacedPlatform {
  Platform platform;
  std::vector<int> nodeOfRank;
};

class PlacedHardware : public Hardware {
 public:
  explicit PlacedHardware(PlacedPlatform placed)
      : platform_(std::move(placed.platform)),
        nodeOfRank_(std::move(placed.nodeOfRank)),
        secondsPerInstruction_(platform_.nodes.size()) {
    std::vector<double> ranksOn(platform_.nodes.size());
    for (const int node : nodeOfRank_) ++ranksOn[node];
    for (std::size_t index = 0; index < ranksOn.size(); ++index) {
      const Node& node = platform_.nodes[index];
      secondsPerInstruction_[index] = std::max(1.0, ranksOn[index] / node.cores) / node.speed;
    }
  }

  Seconds secondsPerInstruction(RankId rank) const final { return secondsPerInstruction_[nodeOf(rank)]; }
  int nodeOf(RankId rank) const final { return nodeOfRank_[rank]; }
  const std::string& nodeName(int node) final { return platform_.nodes[node].name; }

 protected:
  // Valid until the next call.
  const Route& routeBetween(int fromNode, int toNode) {
    route_.clear();
    platform_.topology->route(fromNode, toNode, route_);
    return route_;
  }

 private:
  Platform platform_;
  std::vector<int> nodeOfRank_;
  std::vector<Seconds> secondsPerInstruction_;  // by node
  Route route_;
};

std::unique_ptr<Hardware> makeFastNetwork(PlacedPlatform placed, EventQueue& events);
std::unique_ptr<Hardware> makeFlowNetwork(PlacedPlatform placed, EventQueue& events);

}  // namespace mpisim
