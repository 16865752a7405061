#include "platforms/xml/platform_file.hpp"

#include <fmt/core.h>

#include "platforms/text.hpp"
#include "platforms/topologies/topologies.hpp"
#include "platforms/xml/host_processors.hpp"
#include "platforms/xml/message_properties.hpp"
#include "platforms/xml/platform_document.hpp"
#include "platforms/xml/platform_grammar.hpp"
#include "platforms/xml/platform_wiring.hpp"
#include "platforms/xml/served_platform.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using namespace platform_text;

// The attributes of a flat <cluster>.
class FlatCluster {
 public:
  // Empty unless the file is one flat cluster with nothing unusual, which SimGrid would have to judge.
  static std::optional<FlatCluster> in(const PlatformDocument& document) {
    const auto onlyChild = [](pugi::xml_node parent) {
      return parent.first_child() == parent.last_child() ? parent.first_child() : pugi::xml_node();
    };
    pugi::xml_node element = onlyChild(document.root());
    if (isOneOf(element.name(), {"zone", "AS"})) element = onlyChild(element);
    if (!isOneOf(element.name(), {"cluster"}) || !element.first_child().empty()) return std::nullopt;
    const FlatCluster cluster(document, element);
    return cluster.isOrdinary() ? std::optional(cluster) : std::nullopt;
  }

  Platform build(const Adjustments& adjustments) const {
    Star star{.uplink = adjustments.applyTo(link("lat", "bw")), .loopback = kDefaultLoopback};
    star.duplex = text("sharing_policy") != "SHARED";
    if (has("bb_bw")) {
      star.backbone = adjustments.applyTo(link("bb_lat", "bb_bw"));
      star.backbone->shared = text("bb_sharing_policy") != "FATPIPE";
    }
    if (has("limiter_link")) star.limiter = adjustments.applyTo(link("", "limiter_link"));
    if (has("loopback_bw")) star.loopback = link("loopback_lat", "loopback_bw");
    star.loopback.shared = false;
    return {nodes(), makeStar(star)};
  }

 private:
  FlatCluster(const PlatformDocument& document, pugi::xml_node element)
      : document_(document), element_(element) {}

  bool has(const char* name) const { return !element_.attribute(name).empty(); }
  std::string_view text(const char* name) const { return element_.attribute(name).value(); }

  bool isOrdinary() const {
    for (const pugi::xml_attribute attribute : element_.attributes()) {
      if (!isOneOf(attribute.name(),
                   {"id", "prefix", "suffix", "radical", "speed", "core", "bw", "lat", "sharing_policy",
                    "topology", "topo_parameters", "bb_bw", "bb_lat", "bb_sharing_policy", "router_id",
                    "limiter_link", "loopback_bw", "loopback_lat"})) {
        return false;
      }
    }
    return has("radical") && has("speed") && has("bw") && has("lat") &&
           isOneOf(text("topology"), {"", "FLAT"}) &&
           isOneOf(text("sharing_policy"), {"", "SPLITDUPLEX", "SHARED"}) &&
           isOneOf(text("bb_sharing_policy"), {"", "SHARED", "FATPIPE"});
  }

  Link link(const char* latency, const char* bandwidth) const {
    return {has(latency) ? parseLatency(text(latency), latency) : 0,
            1 / parseBandwidth(text(bandwidth), bandwidth)};
  }

  std::vector<Node> nodes() const {
    std::vector<int> numbers = document_.radicals(element_);
    const Node model{.speed = parseSpeed(text("speed"), "speed"),
                     .cores = element_.attribute("core").as_int(1)};
    std::vector<std::string> names = document_.hostNames(element_);
    std::vector<Node> nodes(names.size(), model);
    for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i].name = std::move(names[i]);
    std::sort(numbers.begin(), numbers.end());
    if (const auto twice = std::adjacent_find(numbers.begin(), numbers.end()); twice != numbers.end()) {
      throw Refusal(fmt::format("{}: host {} is listed twice", document_.where(element_, "radical"), *twice));
    }
    return nodes;
  }

  const PlatformDocument& document_;
  pugi::xml_node element_;
};

// SimGrid judges what is allowed, but its reasons are those of its parser.
Platform serveOrExplain(const PlatformDocument& document, const Adjustments& adjustments) {
  try {
    checkHostsAreWired(document);
    return servePlatform(document.forSimGrid(), adjustments);
  } catch (const Refusal&) {
    checkGrammar(document);
    explainWiring(document);
    throw;
  }
}

}  // namespace

Platform loadPlatformFile(std::string_view text, const std::string& path, const Adjustments& adjustments,
                          std::vector<std::string>& remarks, Routing routing) {
  PlatformDocument document(text, path, remarks);
  const std::optional<FlatCluster> cluster = FlatCluster::in(document);
  Platform platform = cluster && routing == Routing::Quickest ? cluster->build(adjustments)
                                                              : serveOrExplain(document, adjustments);
  if (platform.nodes.empty()) throw Refusal(path + ": the platform has no host");
  readMessageCosts(document, platform);
  readProcessors(document, platform.nodes);
  document.refuseOtherProperties();
  for (Node& node : platform.nodes) {
    node.speed = adjustments.speed.value_or(node.speed);
    node.cores = adjustments.cores.value_or(node.cores);
  }
  return platform;
}

}  // namespace mpisim
