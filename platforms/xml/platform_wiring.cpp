#include "platforms/xml/platform_wiring.hpp"

#include <fmt/core.h>

#include "platforms/text.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using namespace platform_text;

constexpr std::size_t kMostNamesToSuggestFrom = 10'000;

[[noreturn]] void refuseAt(const PlatformDocument& document, pugi::xml_node element,
                           const std::string& words) {
  throw Refusal(fmt::format("{}: {}", document.where(element), words));
}

std::string valueOf(pugi::xml_node element, const char* attribute) {
  return element.attribute(attribute).value();
}

void checkZoneIsWired(const PlatformDocument& document, pugi::xml_node zone) {
  const std::string routing = lowerCase(valueOf(zone, "routing"));
  const pugi::xml_node ofCluster = zone.find_child([](pugi::xml_node child) {
    return isOneOf(child.name(), {"host_link", "cabinet"});
  });
  if (routing != "cluster" && !ofCluster.empty() && zone.child("route").empty())
    refuseAt(document, ofCluster,
             fmt::format("<{}> works only in a zone with routing=\"Cluster\"; give its zone that",
                         ofCluster.name()));
  std::set<std::string> linked;
  for (const pugi::xml_node link : zone.children("host_link")) linked.insert(valueOf(link, "id"));
  const bool hasOneHost = zone.child("host").next_sibling("host").empty() && zone.child("cabinet").empty();
  for (const pugi::xml_node host : zone.children("host")) {
    const std::string name = valueOf(host, "id");
    if (routing == "cluster" && !hasOneHost && !linked.contains(name)) {
      refuseAt(
          document, host,
          fmt::format(
              "the host {} has no link; with routing=\"Cluster\" each host needs a <link>, and after it a "
              "<host_link id=\"{}\" up=\"LINK\" down=\"LINK\"/>",
              quoted(name), harmless(name)));
    }
    if (routing == "vivaldi" && !hasOneHost && valueOf(host, "coordinates").empty())
      refuseAt(document, host,
               "with routing=\"Vivaldi\" each host needs its place; add coordinates=\"X Y Z\"");
  }
}

// Goes through the file in order, as SimGrid does.
class Wiring {
 public:
  explicit Wiring(const PlatformDocument& document) : document_(document) {}

  void follow(pugi::xml_node element) {
    const std::string_view kind = element.name();
    for (const std::string& host : document_.hostNames(element)) declare(places_, element, host);
    if (isOneOf(kind, {"zone", "AS", "cluster", "router"})) declare(places_, element, valueOf(element, "id"));
    if (isOneOf(kind, {"link", "backbone"})) declareLink(element);
    if (kind == "cluster") followCluster(element);
    if (kind == "link_ctn") followHop(element);
    if (kind == "host_link") {
      require(places_, element, "id", "host");
      for (const char* way : {"up", "down"}) require(links_, element, way, "link");
    }
    if (!element.attribute("src").empty()) followRoute(element);
    for (const pugi::xml_node child : element.children()) follow(child);
  }

 private:
  using Names = std::set<std::string>;

  void declare(Names& names, pugi::xml_node element, const std::string& name) const {
    if (!names.insert(name).second)
      refuseAt(document_, element,
               fmt::format("the name {} is taken; give this <{}> another", quoted(name), element.name()));
  }

  void require(const Names& names, pugi::xml_node element, const char* attribute, const char* what) const {
    const std::string name = valueOf(element, attribute);
    if (names.contains(name)) return;
    const std::string closest =
        names.size() > kMostNamesToSuggestFrom ? "" : closestWord(name, {names.begin(), names.end()});
    throw Refusal(fmt::format(
        "{}: no {} is named {}; {}", document_.where(element, attribute), what, quoted(name),
        closest.empty() ? "declare it above this line" : "did you mean " + quoted(closest) + "?"));
  }

  void declareLink(pugi::xml_node link) {
    const std::string name = valueOf(link, "id");
    if (!valueOf(link, "sharing_policy").ends_with("DUPLEX")) return declare(links_, link, name);
    declare(duplexLinks_, link, name);
    links_.insert({name + "_UP", name + "_DOWN"});
  }

  void followHop(pugi::xml_node hop) const {
    const std::string name = valueOf(hop, "id");
    const bool hasDirection = isOneOf(valueOf(hop, "direction"), {"UP", "DOWN"});
    if (duplexLinks_.contains(name)) {
      if (!hasDirection)
        refuseAt(
            document_, hop,
            fmt::format("the link {} has two directions; add direction=\"UP\" or \"DOWN\"", quoted(name)));
      return;
    }
    // A cluster makes links of its own, named after it.
    if (std::ranges::any_of(clusters_,
                            [&](const std::string& cluster) { return name.starts_with(cluster + "_"); }))
      return;
    require(links_, hop, "id", "link");
    if (hasDirection)
      refuseAt(document_, hop,
               fmt::format("the link {} is not SPLITDUPLEX; remove the direction", quoted(name)));
  }

  void followCluster(pugi::xml_node cluster) {
    const std::string name = valueOf(cluster, "id");
    clusters_.insert(name);
    const std::string router = valueOf(cluster, "router_id");
    places_.insert(router.empty() ? valueOf(cluster, "prefix") + name + "_router" + valueOf(cluster, "suffix")
                                  : router);
    if (cluster.parent() == document_.root() && cluster.parent().first_child() != cluster) {
      refuseAt(document_, cluster,
               "a platform has one outermost part; put them all inside one <zone id=\"world\" "
               "routing=\"Full\">, and join them with <zoneRoute>");
    }
    const std::string topology = valueOf(cluster, "topology");
    const std::size_t parts = split(valueOf(cluster, "topo_parameters"), ";").size();
    const char* form = topology == "TORUS" && parts != 1 ? "its sizes, such as \"4,4,2\""
                       : topology == "FAT_TREE" && parts != 4
                           ? "levels;down;up;links, such as \"2;4,4;1,2;1,1\""
                       : topology == "DRAGONFLY" && parts != 4
                           ? "groups,links;chassis,links;routers,links;nodes, such as \"3,4;4,3;5,1;2\""
                           : nullptr;
    if (form != nullptr)
      refuseAt(document_, cluster, fmt::format("a {} needs topo_parameters with {}", topology, form));
  }

  void followRoute(pugi::xml_node route) {
    for (const char* end : {"src", "dst"}) require(places_, route, end, "host, router or zone");
    for (const char* gateway : {"gw_src", "gw_dst"}) {
      if (!route.attribute(gateway).empty())
        require(places_, route, gateway,
                "host or router (a cluster's router is PREFIX, its id, _router and SUFFIX)");
    }
    if (route.first_child().empty())
      refuseAt(document_, route, "this route has no link; put a <link_ctn id=\"...\"/> inside it");
    if (std::string_view(route.name()).starts_with("bypass")) return;
    const std::string from = valueOf(route, "src");
    const std::string to = valueOf(route, "dst");
    const bool isSymmetrical = from != to && lowerCase(valueOf(route, "symmetrical")) != "no";
    if (!routes_.emplace(from, to).second || (isSymmetrical && !routes_.emplace(to, from).second)) {
      refuseAt(document_, route,
               fmt::format("there already is a route between {} and {}; remove one, or give both "
                           "symmetrical=\"NO\" if they are for opposite ways",
                           quoted(from), quoted(to)));
    }
  }

  const PlatformDocument& document_;
  Names places_;
  Names links_;
  Names duplexLinks_;
  Names clusters_;
  std::set<std::pair<std::string, std::string>> routes_;
};

}  // namespace

void checkHostsAreWired(const PlatformDocument& document) {
  for (const pugi::xpath_node zone : document.root().select_nodes("//zone|//AS"))
    checkZoneIsWired(document, zone.node());
}

void explainWiring(const PlatformDocument& document) { Wiring(document).follow(document.root()); }

}  // namespace mpisim
