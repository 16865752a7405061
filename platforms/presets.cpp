#include "platforms/presets.hpp"

#include <fmt/core.h>

#include "platforms/text.hpp"
#include "platforms/topologies/topologies.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using namespace platform_text;

// For more ranks than this, a preset's nodes are large ones.
constexpr int kMostSmallNodes = 131072;
constexpr int kCoresOfLargeNode = 64;
constexpr std::string_view kNodePrefix = "node-";

int dividedUp(int dividend, int divisor) { return (dividend - 1) / divisor + 1; }

// Shared memory, which stays ahead of the network however that is adjusted.
Link memoryBeside(const Link& network) {
  return {std::min(100e-9, network.latency), std::min(1 / 20e9, network.secondsPerByte), false};
}

std::unique_ptr<Topology> cluster(std::vector<Node>& /*nodes*/, Link link) {
  return makeStar({.uplink = link, .loopback = memoryBeside(link)});
}

std::unique_ptr<Topology> laptop(std::vector<Node>& /*nodes*/, Link link) {
  return makeStar({.loopback = link});
}

std::unique_ptr<Topology> ethernet(std::vector<Node>& /*nodes*/, Link link) {
  const Link backplane{.secondsPerByte = link.secondsPerByte / 16};
  return makeStar({.uplink = link, .loopback = memoryBeside(link), .backbone = backplane});
}

std::unique_ptr<Topology> fatTree(std::vector<Node>& nodes, Link link) {
  return makeFatTree(static_cast<int>(nodes.size()), 16, link, memoryBeside(link));
}

// Doubles the sides in turn, so that a power of two of nodes fills the torus.
std::unique_ptr<Topology> torus(std::vector<Node>& nodes, Link link) {
  std::array<int, 3> sides{1, 1, 1};
  for (std::size_t doublings = 0; std::size_t{1} << doublings < nodes.size(); ++doublings)
    sides[doublings % 3] *= 2;
  return makeTorus(sides, link, memoryBeside(link));
}

std::unique_ptr<Topology> dragonfly(std::vector<Node>& nodes, Link link) {
  Dragonfly shape{.nodesPerRouter = 4, .globalWidth = 4, .link = link, .loopback = memoryBeside(link)};
  const int routers = dividedUp(static_cast<int>(nodes.size()), shape.nodesPerRouter);
  while (shape.routersPerGroup * shape.routersPerGroup < routers) ++shape.routersPerGroup;
  return makeDragonfly(shape);
}

std::unique_ptr<Topology> twoSites(std::vector<Node>& nodes, Link link) {
  const Link between{.latency = 5000 * link.latency, .secondsPerByte = 10 * link.secondsPerByte};
  return makeTwoSites(dividedUp(static_cast<int>(nodes.size()), 2), link, between, memoryBeside(link));
}

std::unique_ptr<Topology> slowNodes(std::vector<Node>& nodes, Link link) {
  for (std::size_t node = 1; node < nodes.size(); node += 4) nodes[node].speed /= 2;
  return cluster(nodes, link);
}

constexpr Preset kPresets[] = {
    {"cluster", "nodes on one 100-gigabit switch that never congests", "500ns", "12.5GBps", "250ns", "50ns",
     "10Gf", 1, kMostNodes, cluster},
    {"laptop", "one multicore machine; messages share its memory bus", "200ns", "10GBps", "100ns", "0",
     "10Gf", 8, 1, laptop},
    {"ethernet", "a lab of PCs on a gigabit switch that carries 16 links' worth", "25us", "125MBps", "5us",
     "1us", "10Gf", 1, kMostNodes, ethernet},
    {"fat-tree", "InfiniBand, 16 nodes a leaf switch, full bisection bandwidth", "400ns", "25GBps", "200ns",
     "10ns", "10Gf", 1, kMostNodes, fatTree},
    {"torus", "a 3-D torus; distant nodes are many hops apart", "200ns", "6.8GBps", "300ns", "50ns", "10Gf",
     1, kMostNodes, torus},
    {"dragonfly", "groups of routers, 4 nodes a router, one wide link between any two groups", "500ns",
     "25GBps", "250ns", "10ns", "10Gf", 1, kMostNodes, dragonfly},
    {"two-sites",
     "two clusters on TCP, joined by a link of 5,000 times the latency and a tenth of the bandwidth", "500ns",
     "12.5GBps", "4us", "200ns", "10Gf", 1, kMostNodes, twoSites},
    {"slow-nodes", "a cluster whose nodes 1, 5, 9, ... run at half speed", "500ns", "12.5GBps", "250ns",
     "50ns", "10Gf", 1, kMostNodes, slowNodes},
};

std::string plainName(std::string_view name) {
  std::string plain = lowerCase(name);
  std::erase_if(plain, [](char c) { return c == '-' || c == '_'; });
  return plain;
}

std::string nodeName(int node) { return std::string(kNodePrefix) + std::to_string(node); }

std::vector<Node> numberedNodes(int count, const Node& model) {
  std::vector<Node> nodes(count, model);
  for (int node = 0; node < count; ++node) nodes[node].name = nodeName(node);
  return nodes;
}

// Empty unless every host has one of the preset's own names.
std::vector<int> ownNumbers(const Hostfile& hostfile) {
  std::vector<int> numbers;
  for (const Hostfile::Host& host : hostfile.hosts) {
    const std::string name = lowerCase(host.name);
    const int number = wholeNumber(name.substr(std::min(kNodePrefix.size(), name.size()))).value_or(0);
    if (number >= kMostSmallNodes || name != nodeName(number)) return {};
    numbers.push_back(number);
  }
  return numbers;
}

std::vector<Node> listedNodes(const Hostfile& hostfile, const Node& model, bool slotsAreCores) {
  const std::vector<int> numbers = ownNumbers(hostfile);
  const int count = numbers.empty() ? static_cast<int>(hostfile.hosts.size())
                                    : *std::max_element(numbers.begin(), numbers.end()) + 1;
  std::vector<Node> nodes = numberedNodes(count, model);
  for (std::size_t index = 0; index < hostfile.hosts.size(); ++index) {
    Node& node = nodes[numbers.empty() ? index : numbers[index]];
    node.name = hostfile.hosts[index].name;
    if (slotsAreCores) node.cores = hostfile.hosts[index].slots;
  }
  return nodes;
}

}  // namespace

std::span<const Preset> presets() { return kPresets; }

const Preset* findPreset(std::string_view name) {
  const std::string plain = plainName(name);
  if (name.empty() || plain == "default") return &kPresets[0];
  for (const Preset& preset : kPresets) {
    if (plainName(preset.name) == plain) return &preset;
  }
  return nullptr;
}

MessageCosts messageCostsOf(const Preset& preset) {
  return MessageCosts::of(parseLatency(preset.overhead, preset.name), parseLatency(preset.gap, preset.name));
}

Platform buildPreset(const Preset& preset, int ranks, const Adjustments& adjustments,
                     const Hostfile& hostfile) {
  const bool grows = preset.mostNodes > 1;
  const int grownCores = grows && ranks > kMostSmallNodes ? kCoresOfLargeNode : preset.cores;
  const Node model{.speed = adjustments.speed.value_or(parseSpeed(preset.speed, preset.name)),
                   .cores = adjustments.cores.value_or(grownCores)};
  Platform platform;
  platform.nodes = hostfile.hosts.empty()
                       ? numberedNodes(std::min(dividedUp(ranks, model.cores), preset.mostNodes), model)
                       : listedNodes(hostfile, model, grows && !adjustments.cores);
  if (static_cast<int>(platform.nodes.size()) > preset.mostNodes) {
    throw Refusal(fmt::format("{} needs {} nodes, but the platform '{}' has at most {}", hostfile.path,
                              platform.nodes.size(), preset.name, preset.mostNodes));
  }
  const Link link{parseLatency(preset.latency, preset.name),
                  1 / parseBandwidth(preset.bandwidth, preset.name)};
  platform.topology = preset.connect(platform.nodes, adjustments.applyTo(link));
  platform.betweenNodes = messageCostsOf(preset);
  return platform;
}

}  // namespace mpisim
