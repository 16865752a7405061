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

Placement placementOf(const HardwareOptions& options) {
  const std::string name = lowerCase(options.placement);
  if (name.empty() || name == "block") return Placement::Block;
  if (name == "round-robin" || name == "cyclic") return Placement::RoundRobin;
  throw Refusal(fmt::format("--placement: {} is neither block nor round-robin", quoted(options.placement)));
}

Platform platformOf(const HardwareOptions& options, int ranks, const Hostfile& hostfile,
                    std::vector<std::string>& remarks) {
  const Adjustments adjustments = adjustmentsOf(options);
  const std::string& name = options.platform;
  if (const Preset* preset = findPreset(name)) return buildPreset(*preset, ranks, adjustments, hostfile);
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
  Hostfile hostfile;
  if (!options.hostfile.empty()) {
    hostfile = parseHostfile(readText(options.hostfile, "the hostfile"), options.hostfile, remarks);
  }
  PlacedPlatform placed{platformOf(options, ranks, hostfile, remarks)};
  placed.nodeOfRank = placeRanks(ranks, placed.platform.nodes, hostfile, placement);
  return (network == "flow" ? makeFlowNetwork : makeFastNetwork)(std::move(placed), events);
}

}  // namespace mpisim
