// The platforms that have a name, and grow to fit the rank count.
#pragma once

#include <span>
#include <string_view>

#include "platforms/hostfile.hpp"
#include "platforms/platform.hpp"

namespace mpisim {

struct Preset {
  std::string_view name;
  std::string_view description;
  // As they would be typed on the command line. Latency and bandwidth are those of each link.
  std::string_view latency;
  std::string_view bandwidth;
  std::string_view overhead;  // of the sender, and again of the receiver
  std::string_view gap;
  std::string_view speed;
  int cores = 1;
  int mostNodes = kMostNodes;
  // Joins the nodes, and may make some differ.
  std::unique_ptr<Topology> (*connect)(std::vector<Node>& nodes, Link link) = nullptr;
};

// The default comes first.
std::span<const Preset> presets();
// Ignores letter case and hyphens. Null if there is none; the default for an empty name.
const Preset* findPreset(std::string_view name);

// Of a message between two nodes.
MessageCosts messageCostsOf(const Preset& preset);

// With a hostfile, the nodes are the hosts that it names.
Platform buildPreset(const Preset& preset, int ranks, const Adjustments& adjustments,
                     const Hostfile& hostfile);

}  // namespace mpisim
