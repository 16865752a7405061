#include "platforms/placement.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "platforms/text.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using namespace platform_text;

struct Slots {
  int node = 0;
  int count = 0;
};

std::vector<int> nodesOfHosts(const std::vector<Node>& nodes, const Hostfile& hostfile) {
  // An exact name wins over one that differs in case.
  std::unordered_map<std::string, int> exact;
  std::unordered_map<std::string, int> lowered;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    exact.try_emplace(nodes[node].name, node);
    lowered.try_emplace(lowerCase(nodes[node].name), node);
  }
  std::vector<int> found;
  for (const Hostfile::Host& host : hostfile.hosts) {
    if (const auto same = exact.find(host.name); same != exact.end()) {
      found.push_back(same->second);
    } else if (const auto alike = lowered.find(lowerCase(host.name)); alike != lowered.end()) {
      found.push_back(alike->second);
    } else {
      throw Refusal(fmt::format("{}:{}: the platform has no host {}; its first is {}", hostfile.path,
                                host.line, quoted(host.name), quoted(nodes[0].name)));
    }
  }
  return found;
}

// Hands out every slot once, or until the ranks or a node's room run out.
void dealOnce(std::vector<Slots> slots, Placement placement, std::size_t ranks, std::vector<int>& room,
              std::vector<int>& nodeOfRank) {
  while (!slots.empty() && nodeOfRank.size() < ranks) {
    for (Slots& entry : slots) {
      const int wanted = placement == Placement::Block ? entry.count : 1;
      const int taken = std::min({wanted, room[entry.node], static_cast<int>(ranks - nodeOfRank.size())});
      nodeOfRank.insert(nodeOfRank.end(), taken, entry.node);
      room[entry.node] -= taken;
      entry.count -= taken;
    }
    std::erase_if(slots, [&](const Slots& entry) { return entry.count == 0 || room[entry.node] == 0; });
  }
}

}  // namespace

std::vector<int> placeRanks(int ranks, const std::vector<Node>& nodes, const Hostfile& hostfile,
                            Placement placement, int ranksPerNode) {
  std::vector<Slots> slots;
  std::vector<int> room(nodes.size(), Hostfile::kUnlimited);
  if (hostfile.hosts.empty()) {
    for (int node = 0; node < std::min(ranks, static_cast<int>(nodes.size())); ++node) {
      slots.push_back({node, nodes[node].cores});
    }
  } else {
    const bool byEntry = placement == Placement::Block && ranksPerNode == 0;
    const std::vector<int> nodeOf = nodesOfHosts(nodes, hostfile);
    for (std::size_t host = 0; host < nodeOf.size(); ++host) {
      room[nodeOf[host]] = hostfile.hosts[host].mostRanks;
      if (!byEntry) slots.push_back({nodeOf[host], hostfile.hosts[host].slots});
    }
    if (byEntry) {
      for (const Hostfile::Entry& entry : hostfile.entries)
        slots.push_back({nodeOf[entry.host], entry.slots});
    }
  }
  if (ranksPerNode > 0) {
    for (Slots& entry : slots) entry.count = ranksPerNode;
  }

  // Like MPICH's launcher, start again from the top when the slots are used up.
  std::vector<int> nodeOfRank;
  nodeOfRank.reserve(ranks);
  while (static_cast<int>(nodeOfRank.size()) < ranks) {
    std::erase_if(slots, [&](const Slots& entry) { return room[entry.node] == 0; });
    if (slots.empty()) {
      throw Refusal(fmt::format("{}: max_slots allows {} ranks in all, but {} were asked for", hostfile.path,
                                nodeOfRank.size(), ranks));
    }
    dealOnce(slots, placement, ranks, room, nodeOfRank);
  }
  return nodeOfRank;
}

}  // namespace mpisim
