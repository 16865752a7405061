// A machine as the network models see it: nodes, and the links on the way from one to another.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platforms/message_costs.hpp"
#include "simcore/computing/processor.hpp"

namespace mpisim {

using LinkId = std::uint32_t;

constexpr int kMostNodes = 1 << 22;

struct Link {
  Seconds latency = 0;
  double secondsPerByte = 0;
  bool shared = true;  // false: every message gets the whole bandwidth (SimGrid's FATPIPE)
};

// Between ranks of one node where a platform file says nothing: SimGrid's own default.
constexpr Link kDefaultLoopback{.latency = 0, .secondsPerByte = 1 / 10e9, .shared = false};

// Filled anew for each message, keeping its storage.
class Route {
 public:
  struct Hop {
    LinkId link = 0;
    double secondsPerByte = 0;
  };

  // The first ids are kept for links that no topology knows of.
  void reserveIds(LinkId count) { reservedIds_ = count; }
  void clear() {
    hopCount_ = 0;
    latency_ = secondsPerByte_ = 0;
  }
  // Ids are small and dense, because the models index by them. An unshared link needs none.
  void cross(const Link& link, LinkId id = 0) { crossReserved(link, reservedIds_ + id); }
  void crossReserved(const Link& link, LinkId id) {
    latency_ += link.latency;
    secondsPerByte_ = std::max(secondsPerByte_, link.secondsPerByte);
    if (!link.shared) return;
    if (hopCount_ == hops_.size()) grow();
    hops_[hopCount_++] = {id, link.secondsPerByte};
  }

  Seconds latency() const { return latency_; }
  // Of the narrowest link.
  double secondsPerByte() const { return secondsPerByte_; }
  std::span<const Hop> sharedHops() const { return {hops_.data(), hopCount_}; }

 private:
  [[gnu::noinline]] void grow() { hops_.resize(2 * hopCount_ + 2); }

  std::vector<Hop> hops_;
  std::size_t hopCount_ = 0;
  LinkId reservedIds_ = 0;
  Seconds latency_ = 0;
  double secondsPerByte_ = 0;
};

class Topology {
 public:
  virtual ~Topology() = default;
  // Adds the links between two nodes, which may be the same, to an empty route.
  virtual void route(int from, int to, Route& route) = 0;
  // Whether all routes between nodes are alike, and so are all within one.
  virtual bool isUniform() const { return false; }
};

struct Node {
  std::string name;
  double speed = 0;  // typical instructions a second on each core
  int cores = 1;
  std::shared_ptr<const Processor> processor;  // null for the default one
};

struct Platform {
  std::vector<Node> nodes;
  std::unique_ptr<Topology> topology;
  MessageCosts betweenNodes;
  MessageCosts withinNode = MessageCosts::of(kSharedMemoryOverhead, 0);
};

// What the command line overrides.
struct Adjustments {
  std::optional<Seconds> latency;   // of each link between nodes
  std::optional<double> bandwidth;  // likewise, in bytes a second
  std::optional<double> speed;
  std::optional<int> cores;

  Link applyTo(Link link) const {
    if (latency) link.latency = *latency;
    if (bandwidth) link.secondsPerByte = 1 / *bandwidth;
    return link;
  }
};

}  // namespace mpisim
