// Regular networks whose routes are computed, never stored. Each routes as SimGrid's of the same name.
#pragma once

#include <array>

#include "platforms/platform.hpp"

namespace mpisim {

// Every node has its own link to one switch.
struct Star {
  Link uplink;
  Link loopback;       // if shared, each node has its own
  bool duplex = true;  // false: both directions share the uplink's bandwidth
  std::optional<Link> backbone;
  std::optional<Link> limiter;  // bounds a node's traffic in both directions together
};
std::unique_ptr<Topology> makeStar(const Star& star);

// Two stars, the second beginning at node `secondSite`, whose switches are joined by `between`.
std::unique_ptr<Topology> makeTwoSites(int secondSite, Link uplink, Link between, Link loopback);

// As many levels as `nodes` need. Each switch has `radix` links down and, below the top, as many up.
std::unique_ptr<Topology> makeFatTree(int nodes, int radix, Link link, Link loopback);

std::unique_ptr<Topology> makeTorus(std::array<int, 3> sides, Link link, Link loopback);

// The routers of a group are all joined, and router j of group i is joined to router i of group j.
struct Dragonfly {
  int routersPerGroup = 1;  // also the most groups
  int nodesPerRouter = 1;
  int globalWidth = 1;  // how many times wider than `link` the links between groups are
  Link link;
  Link loopback;
};
std::unique_ptr<Topology> makeDragonfly(const Dragonfly& dragonfly);

}  // namespace mpisim
