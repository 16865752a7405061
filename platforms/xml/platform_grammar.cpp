#include "platforms/xml/platform_grammar.hpp"

#include <fmt/format.h>

#include "platforms/text.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using namespace platform_text;

// Lists are of words with spaces between them. What PlatformDocument takes out is not here.
struct ElementRule {
  std::string_view names;
  std::string_view required;
  std::string_view optional;
  std::string_view children;
};

constexpr ElementRule kElements[] = {
    {"platform", "", "version", "zone AS cluster cabinet peer"},
    {"zone AS", "id routing", "",
     "host router link route zone cluster zoneRoute cabinet peer backbone host_link bypassRoute "
     "bypassZoneRoute "
     "AS ASroute bypassASroute prop"},
    {"host", "id speed", "core coordinates pstate", "prop"},
    {"router", "id", "coordinates", ""},
    {"link", "id bandwidth", "latency sharing_policy", "prop"},
    {"backbone", "id bandwidth latency", "", ""},
    {"host_link", "id up down", "", ""},
    {"cluster", "id prefix suffix radical speed bw lat",
     "core sharing_policy topology topo_parameters bb_bw bb_lat bb_sharing_policy router_id limiter_link "
     "loopback_bw loopback_lat",
     "prop"},
    {"cabinet", "id prefix suffix radical speed bw lat", "", ""},
    {"peer", "id speed bw_in bw_out", "lat coordinates", ""},
    {"route", "src dst", "symmetrical", "link_ctn"},
    {"bypassRoute", "src dst", "", "link_ctn"},
    {"zoneRoute ASroute", "src dst gw_src gw_dst", "symmetrical", "link_ctn"},
    {"bypassZoneRoute bypassASroute", "src dst gw_src gw_dst", "", "link_ctn"},
    {"link_ctn", "id", "direction", ""},
    {"prop", "id value", "", ""},
};

using Pair = std::pair<std::string_view, std::string_view>;

constexpr Pair kChoices[] = {
    {"sharing_policy", "SHARED SPLITDUPLEX FATPIPE WIFI FULLDUPLEX"},
    {"bb_sharing_policy", "SHARED FATPIPE"},
    {"topology", "FLAT TORUS FAT_TREE DRAGONFLY"},
    {"symmetrical", "YES NO yes no"},
    {"direction", "UP DOWN NONE"},
    {"routing", "Full Floyd Dijkstra DijkstraCache Cluster Vivaldi Wifi None"},
};

// Of elements and attributes.
constexpr Pair kOldNames[] = {
    {"power", "write speed"},
    {"cpu", "write <host>"},
    {"network_link", "write <link>"},
    {"link:ctn", "write <link_ctn>"},
    {"route_element", "write <link_ctn>"},
    {"name", "write id"},
    {"state", "remove it"},
    {"availability", "remove it"},
    {"random", "remove it"},
    {"include", "paste the other file's contents in its place"},
};

std::vector<std::string> wordsIn(std::string_view list) {
  const std::vector<std::string_view> words = split(list, " ");
  return {words.begin(), words.end()};
}

bool lists(std::string_view list, std::string_view word) {
  return std::ranges::count(split(list, " "), word) > 0;
}

const ElementRule* ruleFor(std::string_view name) {
  const auto* rule =
      std::ranges::find_if(kElements, [&](const ElementRule& each) { return lists(each.names, name); });
  return rule == std::end(kElements) ? nullptr : rule;
}

std::string remedyFor(std::string_view word, std::string_view allowed) {
  for (const auto& [old, remedy] : kOldNames) {
    if (old == word) return fmt::format("that is from an old version of the format: {}", remedy);
  }
  const std::vector<std::string> words = wordsIn(allowed);
  if (words.empty()) return "it takes none";
  const auto sameLetters = std::ranges::find(words, lowerCase(word), lowerCase);
  const std::string closest = sameLetters != words.end() ? *sameLetters : closestWord(word, words);
  return closest.empty() ? fmt::format("it takes {}", fmt::join(words, ", "))
                         : fmt::format("did you mean {}?", closest);
}

class Grammar {
 public:
  explicit Grammar(const PlatformDocument& document) : document_(document) {}

  void checkVersion() const {
    const pugi::xml_attribute version = document_.root().attribute("version");
    if (version.as_double() >= 4 && version.as_double() <= 4.1) return;
    refuse(document_.root(),
           fmt::format("version {} of the format is not supported; write version=\"4.1\"{}",
                       quoted(version.value()),
                       version.as_double() < 4 ? ", and speed where an old file has power" : ""));
  }

  void check(pugi::xml_node element, const ElementRule& rule) const {
    checkAttributes(element, rule);
    for (const pugi::xml_node child : element.children()) {
      if (!lists(rule.children, child.name())) refuseChild(child, rule);
      check(child, *ruleFor(child.name()));
    }
    if (lists("zone AS", element.name())) checkZone(element);
  }

 private:
  [[noreturn]] void refuse(pugi::xml_node element, const std::string& words) const {
    throw Refusal(fmt::format("{}: {}", document_.where(element), words));
  }

  void checkAttributes(pugi::xml_node element, const ElementRule& rule) const {
    const std::string allowed = fmt::format("{} {}", rule.required, rule.optional);
    for (const pugi::xml_attribute attribute : element.attributes()) {
      const std::string_view name = attribute.name();
      if (!lists(allowed, name))
        refuse(element, fmt::format("<{}> has no attribute {}; {}", element.name(), quoted(name),
                                    remedyFor(name, allowed)));
      const auto* choice = std::ranges::find(kChoices, name, &Pair::first);
      if (choice == std::end(kChoices) || lists(choice->second, attribute.value())) continue;
      if (name == "routing" && lists(lowerCase(choice->second), lowerCase(attribute.value()))) continue;
      refuse(element, fmt::format("{} cannot be {}; {}", name, quoted(attribute.value()),
                                  remedyFor(attribute.value(), choice->second)));
    }
    std::vector<std::string> missing = wordsIn(rule.required);
    std::erase_if(missing, [&](const std::string& name) { return !element.attribute(name.c_str()).empty(); });
    if (!missing.empty())
      refuse(element, fmt::format("this <{}> is incomplete; add {}=\"...\"", element.name(),
                                  fmt::join(missing, "=\"...\" ")));
  }

  [[noreturn]] void refuseChild(pugi::xml_node child, const ElementRule& rule) const {
    const std::string_view name = child.name();
    const std::string remedy =
        name == "link" && rule.children == "link_ctn" ? "a route names its links with <link_ctn id=\"...\"/>"
        : ruleFor(name) == nullptr                    ? remedyFor(name, rule.children)
        : name == "link_ctn"                          ? "put it inside a <route>"
                             : "put it directly inside a <zone id=\"...\" routing=\"Full\">";
    refuse(child, fmt::format("<{}> does not belong inside <{}>; {}", harmless(name), child.parent().name(),
                              remedy));
  }

  // A zone holds either hosts or zones, and its routes come last.
  void checkZone(pugi::xml_node zone) const {
    const auto firstOf = [&](std::string_view names) {
      return zone.find_child([&](pugi::xml_node child) { return lists(names, child.name()); });
    };
    const pugi::xml_node outer = firstOf("zone AS cluster peer");
    const pugi::xml_node inner = firstOf("host router host_link");
    if (!outer.empty() && !inner.empty()) {
      refuse(inner,
             fmt::format(
                 "a zone cannot hold both a <{0}> and a <{1}>; put the <{0}> in a <zone> of its own, and "
                 "join that to the <{1}> with a <zoneRoute>",
                 inner.name(), outer.name()));
    }
    if (const pugi::xml_node route = firstOf("route bypassRoute"); !outer.empty() && !route.empty())
      refuse(route,
             "a <route> joins hosts; between zones and clusters, write a <zoneRoute> with gw_src and gw_dst");
    if (const pugi::xml_node route = firstOf("zoneRoute ASroute"); !inner.empty() && !route.empty())
      refuse(route, "a <zoneRoute> joins zones; between hosts, write a <route> without gw_src and gw_dst");
    bool routesHaveBegun = false;
    for (const pugi::xml_node child : zone.children()) {
      const bool isRoute = lowerCase(child.name()).ends_with("route");
      if (routesHaveBegun && !isRoute)
        refuse(child, fmt::format("this <{}> comes too late; move it above the zone's routes", child.name()));
      routesHaveBegun = isRoute;
    }
  }

  const PlatformDocument& document_;
};

}  // namespace

void checkGrammar(const PlatformDocument& document) {
  const Grammar grammar(document);
  grammar.checkVersion();
  grammar.check(document.root(), *ruleFor("platform"));
}

}  // namespace mpisim
