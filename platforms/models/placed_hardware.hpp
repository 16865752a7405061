// What the network models have in common: a platform, and where the ranks are on it.
#pragma once

#include "platforms/models/node_cores.hpp"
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
        cores_(platform_.nodes, nodeOfRank_),
        cardFreeAt_(platform_.nodes.size()) {
    if (cores_.anyShared()) route_.reserveIds(platform_.nodes.size());
    const MessageCosts& costs = platform_.withinNode;
    const Route* route = uniformRouteTo(0, costs);
    if (route != nullptr && route->sharedHops().empty() && costs.gap.at(0) == 0)
      flightWithinNode_ = {kMostPassedInCache + 1, route->latency(),
                           route->secondsPerByte() * costs.inflation.at(0)};
  }

  Seconds secondsPerInstruction(RankId rank) const final {
    return cores_.of(nodeOf(rank)).secondsPerInstruction;
  }
  const Core& coreOf(RankId rank) const final { return cores_.of(nodeOf(rank)).core; }
  double coresOfRank(RankId rank) const final { return cores_.of(nodeOf(rank)).cores; }
  void prefetch(RankId rank) const final { prefetchObject(nodeOfRank_[rank]); }
  int nodeOf(RankId rank) const final { return nodeOfRank_[rank]; }
  const std::string& nodeName(int node) final { return platform_.nodes[node].name; }
  Sending sending(RankId from, RankId to, std::uint64_t bytes) const final {
    const KnownFlight& known = nodeOf(from) == nodeOf(to) ? flightWithinNode_ : flightBetweenNodes_;
    const auto size = static_cast<double>(static_cast<std::int64_t>(bytes));
    return {costsBetween(from, to).sendOverhead.at(bytes),
            size < known.below ? known.latency + size * known.secondsPerByte : kNever};
  }
  Seconds receiveOverhead(RankId from, RankId to, std::uint64_t bytes) const final {
    return costsBetween(from, to).receiveOverhead.at(bytes);
  }

 protected:
  struct Departure {
    const Route& route;  // valid until the next is asked for
    double size = 0;     // the bytes' worth of bandwidth that it takes
    Seconds wait = 0;    // for the gaps of earlier messages
    Seconds gap = 0;     // its own

    Seconds latency() const { return wait + route.latency(); }
    bool meetsOthers() const { return size > 0 && !route.sharedHops().empty(); }
  };

  // On the nodes' own links, gaps and overheads keep shorter messages apart from others.
  static double sizeThatSlipsThrough(const Route& route, Seconds gap) {
    constexpr double kShareOfGap = 0.25;
    return route.sharedHops().size() <= 2 ? kShareOfGap * gap / route.secondsPerByte() : 0;
  }
  // For a model in which such messages meet no others. A rank with a card of its own never waits for the gap.
  void letShortMessagesSlipThrough() {
    const MessageCosts& costs = platform_.betweenNodes;
    const Route* route = uniformRouteTo(1, costs);
    if (route == nullptr || cores_.anyShared() || costs.sendOverhead.at(0) < costs.gap.at(0)) return;
    const double inflation = costs.inflation.at(0);
    flightBetweenNodes_ = {sizeThatSlipsThrough(*route, costs.gap.at(0)) / inflation, route->latency(),
                           route->secondsPerByte() * inflation};
  }

  Departure depart(RankId from, RankId to, std::uint64_t bytes, Seconds now) {
    const MessageCosts& costs = costsBetween(from, to);
    const Seconds gap = costs.gap.at(bytes);
    Seconds wait = 0;
    if (gap > 0) {
      Seconds& freeAt = &costs == &platform_.betweenNodes ? cardFreeAt_[nodeOf(from)] : rankFreeAt(from);
      wait = std::max(freeAt - now, 0.0);
      freeAt = now + wait + gap;
    }
    return {routeBetween(nodeOf(from), nodeOf(to), bytes > kMostPassedInCache),
            static_cast<double>(bytes) * costs.inflation.at(bytes), wait, gap};
  }

  // Valid until the next call.
  const Route& routeBetween(int fromNode, int toNode, bool throughMemory = true) {
    route_.clear();
    platform_.topology->route(fromNode, toNode, route_);
    if (fromNode == toNode && throughMemory && cores_.anyShared() && route_.sharedHops().empty())
      route_.crossReserved({.secondsPerByte = route_.secondsPerByte() / kCopiesThatFillMemory}, fromNode);
    return route_;
  }

 private:
  static constexpr std::uint64_t kMostPassedInCache = 1024;
  static constexpr int kCopiesThatFillMemory = 4;

  struct KnownFlight {
    double below = 0;  // bytes
    Seconds latency = 0;
    double secondsPerByte = 0;
  };

  // From node 0. Null unless it stands for all of its kind, at costs that do not depend on size.
  const Route* uniformRouteTo(int node, const MessageCosts& costs) {
    const bool uniform = platform_.topology->isUniform() && node < std::ssize(platform_.nodes) &&
                         costs.sendOverhead.isConstant() && costs.gap.isConstant() &&
                         costs.inflation.isConstant();
    return uniform ? &routeBetween(0, node, false) : nullptr;
  }
  const MessageCosts& costsBetween(RankId from, RankId to) const {
    return nodeOf(from) == nodeOf(to) ? platform_.withinNode : platform_.betweenNodes;
  }
  [[gnu::noinline]] Seconds& rankFreeAt(RankId rank) {
    rankFreeAt_.resize(nodeOfRank_.size());
    return rankFreeAt_[rank];
  }

  Platform platform_;
  std::vector<int> nodeOfRank_;
  NodeCores cores_;
  std::vector<Seconds> cardFreeAt_;  // by node
  std::vector<Seconds> rankFreeAt_;  // for its next message within the node
  Route route_;
  KnownFlight flightWithinNode_;
  KnownFlight flightBetweenNodes_;
};

std::unique_ptr<Hardware> makeFastNetwork(PlacedPlatform placed, EventQueue& events);
std::unique_ptr<Hardware> makeFlowNetwork(PlacedPlatform placed, EventQueue& events);

}  // namespace mpisim
