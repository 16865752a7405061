#pragma once

#include "platforms/hostfile.hpp"
#include "platforms/platform.hpp"

namespace mpisim {

enum class Placement : std::uint8_t {
  Block,       // fills a node before the next
  RoundRobin,  // one rank to each node in turn
};

// The node of each rank. A hostfile without hosts stands for all nodes, with a slot a core.
// `ranksPerNode`, unless it is 0, takes the place of each node's slots. Throws Refusal.
std::vector<int> placeRanks(int ranks, const std::vector<Node>& nodes, const Hostfile& hostfile,
                            Placement placement, int ranksPerNode);

}  // namespace mpisim
