#include "platforms/hardware_factory.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "platforms/models/placed_hardware.hpp"
#include "platforms/placement.hpp"
#include "platforms/presets.hpp"
#include "platforms/text.hpp"
#include "platforms/xml/platform_file.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using namespace platform_text;

Adjustments adjustmentsOf(const HardwareOptions& options) {
  Adjustments adjustments;
  if (!options.latency.empty()) adjustments.latency = parseLatency(options.latency, "--latency");
  if (!options.bandwidth.empty()) adjustments.bandwidth = parseBandwidth(options.bandwidth, "--bandwidth");
  if (!options.speed.empty()) adjustments.speed = parseSpeed(options.speed, "--speed");
  if (options.cores != 0) adjustments.cores = positiveCount(std::to_string(options.cores), "--cores");
  return adjustments;
}

void adjustMessageCosts(const HardwareOptions& options, Platform& platform) {
  if (!options.gap.empty()) platform.betweenNodes.gap = BySize::parse(options.gap, "--gap", parseLatency);
  if (options.overhead.empty()) return;
  const BySize overhead = BySize::parse(options.overhead, "--overhead", parseLatency);
  platform.betweenNodes.sendOverhead = platform.betweenNodes.receiveOverhead = overhead;
  // Shared memory stays ahead of the network, if there is one.
  if (platform.nodes.size() == 1 || overhead.at(0) < platform.withinNode.sendOverhead.at(0))
    platform.withinNode.sendOverhead = platform.withinNode.receiveOverhead = overhead;
}

Placement placementOf(const HardwareOptions& options) {
  const std::string name = lowerCase(options.placement);
  if (name.empty() || name == "block") return Placement::Block;
  if (name == "round-robin" || name == "cyclic") return Placement::RoundRobin;
  throw Refusal(fmt::format("--placement: {} is neither block nor round-robin", quoted(options.placement)));
}

Hostfile hostsOf(const HardwareOptions& options, std::vector<std::string>& remarks) {
  if (options.hostfile.empty()) return options.hosts.empty() ? Hostfile{} : parseHostList(options.hosts);
  const Hostfile hostfile =
      parseHostfile(readText(options.hostfile, "the hostfile"), options.hostfile, remarks);
  return options.hosts.empty() ? hostfile : chosenHosts(hostfile, options.hosts);
}

// It has as many nodes as that takes, and unless the user says otherwise, a core for each rank.
Platform presetWithRanksPerNode(const Preset& preset, int ranks, int ranksPerNode, Adjustments adjustments,
                                Hostfile hostfile) {
  for (Hostfile::Host& host : hostfile.hosts) host.slots = std::max(host.slots, ranksPerNode);
  if (!hostfile.hosts.empty()) return buildPreset(preset, ranks, adjustments, hostfile);
  const int cores = adjustments.cores.value_or(std::max(preset.cores, ranksPerNode));
  adjustments.cores = ranksPerNode;
  Platform platform = buildPreset(preset, ranks, adjustments, hostfile);
  for (Node& node : platform.nodes) node.cores = cores;
  return platform;
}

Platform platformOf(const HardwareOptions& options, int ranks, const Hostfile& hostfile,
                    std::vector<std::string>& remarks) {
  Adjustments adjustments = adjustmentsOf(options);
  const std::string& name = options.platform;
  if (const Preset* preset = findPreset(name)) {
    // A list of bare names does not say that the hosts are small.
    const bool bareNames =
        options.hostfile.empty() && !options.hosts.empty() && options.hosts.find(':') == std::string::npos;
    if (bareNames && preset->mostNodes > 1 && !adjustments.cores) adjustments.cores = ranks;
    return options.ranksPerNode > 0
               ? presetWithRanksPerNode(*preset, ranks, options.ranksPerNode, adjustments, hostfile)
               : buildPreset(*preset, ranks, adjustments, hostfile);
  }
  if (name.find_first_of("./") == std::string::npos && access(name.c_str(), F_OK) != 0) {
    std::string names;
    for (const Preset& preset : presets()) names += fmt::format("{}, ", preset.name);
    throw Refusal(
        fmt::format("there is no platform {}; give one of {}or a SimGrid XML file", quoted(name), names));
  }
  return loadPlatformFile(readText(name, "the platform file"), name, adjustments, remarks);
}

}  // namespace

std::unique_ptr<Hardware> makeHardware(const HardwareOptions& options, int ranks, EventQueue& events,
                                       std::vector<std::string>& remarks) {
  const std::string network = lowerCase(options.network);
  if (!network.empty() && network != "fast" && network != "flow") {
    throw Refusal(fmt::format("--network: {} is neither fast nor flow", quoted(options.network)));
  }
  const Placement placement = placementOf(options);
  const Hostfile hostfile = hostsOf(options, remarks);
  PlacedPlatform placed{platformOf(options, ranks, hostfile, remarks)};
  adjustMessageCosts(options, placed.platform);
  placed.nodeOfRank = placeRanks(ranks, placed.platform.nodes, hostfile, placement, options.ranksPerNode);
  return (network == "flow" ? makeFlowNetwork : makeFastNetwork)(std::move(placed), events);
}

void validateHardware(const HardwareOptions& options) {
  EventQueue events;
  std::vector<std::string> remarks;
  makeHardware(options, 1, events, remarks);
}

std::int64_t slotsOf(const HardwareOptions& options) {
  std::vector<std::string> remarks;
  std::int64_t slots = 0;
  for (const Hostfile::Host& host : hostsOf(options, remarks).hosts) {
    slots += options.ranksPerNode > 0 ? options.ranksPerNode : host.slots;
  }
  return slots > 0 ? slots : std::max(options.ranksPerNode, 1);
}

}  // namespace mpisim
