#include "cli/rank_mapping.hpp"

#include <fmt/core.h>

#include <span>

#include "platforms/hardware_factory.hpp"
#include "report/report.hpp"
#include "report/words.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

bool isOnceInANode(std::string_view unit) {
  return isOneOf(unit, {"node", "board", "socket", "package", "numa", "l3cache"});
}

bool isOnceInACore(std::string_view unit) {
  return isOneOf(unit, {"slot", "core", "hwthread", "l1cache", "l2cache"});
}

}  // namespace

void RankMapping::declare(Options& options) {
  HardwareOptions& hardware = job_.hardware;
  options.group("Placement");
  const auto addHosts = [&hardware](const std::string& list) {
    hardware.hosts += (hardware.hosts.empty() ? "" : ",") + list;
  };
  options.each("--host", addHosts, "NAME[:SLOTS],...", "Hosts for the ranks, or a choice from the hostfile");
  options.count("--ppn", hardware.ranksPerNode, "N", "Ranks on each node; also -npernode and -N");
  options.each(
      "--map-by", [this](const std::string& policy) { mapBy(lowerCase(policy)); }, "POLICY",
      "slot, core or socket fills each node; node takes them in turn; ppr:N:node puts N on each");
  options.each(
      "--rank-by", [this](const std::string& unit) { rankBy_ = lowerCase(unit); }, "slot|node",
      "With ppr: number the ranks within a node first, or across the nodes");
}

void RankMapping::mapBy(const std::string& policy) {
  std::vector<std::string_view> parts = split(policy, ":,");
  if (policy.starts_with(':')) parts.insert(parts.begin(), "slot");
  if (parts.empty()) throw Refusal("its value is empty");
  std::size_t firstModifier = 1;
  if (parts[0] == "ppr") {
    if (parts.size() < 3) throw Refusal("'" + policy + "' should be like ppr:2:node");
    const int count = parseCount(std::string(parts[1]));
    if (isOnceInANode(parts[2])) {
      job_.hardware.ranksPerNode = count;
    } else if (count > 1 || !isOnceInACore(parts[2])) {
      throw Refusal("mpisim does not support '" + policy + "'; count the ranks of a node, as in ppr:2:node");
    }
    firstModifier = 3;
  } else if (parts[0] == "node") {
    byNode_ = true;
  } else if (!isOnceInANode(parts[0]) && !isOnceInACore(parts[0]) && !isOneOf(parts[0], {"rr", "none"})) {
    throw Refusal("mpisim does not support '" + policy +
                  "'; it knows slot, core, socket, node and ppr:N:node");
  }
  for (const std::string_view modifier : std::span(parts).subspan(firstModifier))
    modify(std::string(modifier));
}

void RankMapping::modify(const std::string& modifier) {
  if (modifier == "nooversubscribe") {
    withinSlots_ = true;
  } else if (modifier.starts_with("pe=")) {
    severalCoresEach_ = parseCount(modifier.substr(3)) > 1;
  } else if (!isOneOf(modifier, {"oversubscribe", "hwtcpus", "corecpus"})) {
    throw Refusal("mpisim does not support the modifier '" + modifier + "'");
  }
}

void RankMapping::settleOrder() {
  const bool acrossNodes = rankBy_.empty() ? byNode_ : rankBy_ == "node";
  if (!rankBy_.empty() && !acrossNodes && rankBy_ != "fill" && !isOnceInACore(rankBy_) &&
      !isOnceInANode(rankBy_)) {
    throw Refusal("--rank-by: mpisim does not support '" + rankBy_ + "'; it knows slot and node");
  }
  if (acrossNodes != byNode_ && job_.hardware.ranksPerNode == 0) {
    throw Refusal("mpisim supports a --rank-by that differs from --map-by only with ppr:N:node");
  }
  if (acrossNodes) job_.hardware.placement = "round-robin";
}

void RankMapping::settle() {
  settleOrder();
  const HardwareOptions& hardware = job_.hardware;
  const bool hasHosts = !hardware.hosts.empty() || !hardware.hostfile.empty();
  if (severalCoresEach_ && hasHosts && hardware.ranksPerNode == 0) {
    throw Refusal("with several cores for each rank, say how many ranks a node gets, as in ppr:2:node:pe=4");
  }
  if (job_.ranks > 0 && !(withinSlots_ && hasHosts)) return;
  if (pathExists(hardware.hostfile) && !isRegularFile(hardware.hostfile)) {
    throw Refusal("the slots of " + hardware.hostfile + " cannot be counted, as it is not a file; give -n");
  }
  const std::int64_t slots = slotsOf(hardware);
  if (job_.ranks > slots) {
    throw Refusal(fmt::format("the hosts have {}, too few for {} ranks without oversubscribing",
                              counted(slots, "slot"), job_.ranks));
  }
  if (job_.ranks > 0) return;
  if (slots > kMostRanks) {
    throw Refusal(fmt::format("the hosts have {}, and mpisim runs at most {}; give -n",
                              counted(slots, "slot"), counted(kMostRanks, "rank")));
  }
  job_.ranks = static_cast<int>(slots);
}

}  // namespace mpisim
