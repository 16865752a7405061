#include "platforms/xml/platform_document.hpp"

#include <fmt/core.h>

#include <utility>

#include "platforms/processor_properties.hpp"
#include "platforms/text.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using namespace platform_text;

constexpr int kDeepestNesting = 200;
constexpr std::string_view kOwnPrefix = "mpisim/";

struct IgnoredFeature {
  std::string_view name;
  std::string_view feature;
};

constexpr std::string_view kProfiles = "profiles over time (speed, bandwidth, latency or failures)";
constexpr std::string_view kDisks = "disks and storage";
constexpr std::string_view kActors = "actors and their arguments";

constexpr IgnoredFeature kIgnoredElements[] = {
    {"config", "SimGrid settings (<config>)"},
    {"prop", "properties (<prop>), such as energy use"},
    {"trace", kProfiles},
    {"trace_connect", kProfiles},
    {"disk", kDisks},
    {"storage", kDisks},
    {"storage_type", kDisks},
    {"mount", kDisks},
    {"actor", kActors},
    {"process", kActors},
};
constexpr IgnoredFeature kIgnoredAttributes[] = {
    {"availability_file", kProfiles}, {"speed_file", kProfiles},   {"state_file", kProfiles},
    {"bandwidth_file", kProfiles},    {"latency_file", kProfiles},
};

std::string_view featureNamed(std::string_view name, std::span<const IgnoredFeature> features) {
  for (const IgnoredFeature& ignored : features) {
    if (ignored.name == name) return ignored.feature;
  }
  return {};
}

bool has(pugi::xml_node element, const char* attribute, std::string_view value) {
  return element.attribute(attribute).value() == value;
}

// The one property that routing depends on.
bool isAccessPoint(pugi::xml_node element) { return has(element, "id", "access_point"); }

void appendEscaped(std::string_view value, std::string& xml) {
  for (const char c : value) {
    if (c == '<' || c == '&' || c == '"' || c == '\n') {
      xml += fmt::format("&#{};", static_cast<int>(c));
    } else {
      xml += c;
    }
  }
}

}  // namespace

PlatformDocument::PlatformDocument(std::string_view text, std::string path, std::vector<std::string>& remarks)
    : path_(std::move(path)), lineStarts_{0}, remarks_(remarks) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool endsLine = text[at] == '\n' || (text[at] == '\r' && !text.substr(at).starts_with("\r\n"));
    if (endsLine) lineStarts_.push_back(static_cast<std::ptrdiff_t>(at) + 1);
  }
  const pugi::xml_parse_result result =
      document_.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) {
    throw Refusal(fmt::format("{}:{}: malformed XML: {}", path_, lineAt(result.offset),
                              lowerCase(result.description())));
  }
  checkRoot();
  clean(root(), 0);
}

int PlatformDocument::lineAt(std::ptrdiff_t offset) const {
  return static_cast<int>(std::upper_bound(lineStarts_.begin(), lineStarts_.end(), offset) -
                          lineStarts_.begin());
}

std::string PlatformDocument::where(pugi::xml_node element, std::string_view attribute) const {
  return fmt::format("{}:{}{}{}", path_, lineAt(element.offset_debug()), attribute.empty() ? "" : ": ",
                     attribute);
}

void PlatformDocument::checkRoot() {
  if (std::string_view(root().name()) != "platform") {
    throw Refusal(fmt::format("{}: a SimGrid platform begins with <platform>, not with {}", where(root()),
                              quoted(root().name())));
  }
  if (const pugi::xml_node second = root().next_sibling()) {
    throw Refusal(where(second) + ": malformed XML: there is more after </platform>");
  }
  if (!root().attribute("version")) root().append_attribute("version") = "4.1";
}

void PlatformDocument::clean(pugi::xml_node element, int depth) {
  if (depth > kDeepestNesting) {
    throw Refusal(fmt::format("{}: elements are nested more than {} deep", where(element), kDeepestNesting));
  }
  cleanAttributes(element);
  keepOwnProperties(element);
  for (pugi::xml_node next = element.first_child(); !next.empty();) {
    const pugi::xml_node child = std::exchange(next, next.next_sibling());
    if (child.type() != pugi::node_element) {
      throw Refusal(fmt::format("{}: the text {} does not belong inside <{}>", where(element),
                                quoted(trimmed(child.value())), element.name()));
    }
    const std::string_view feature = featureNamed(child.name(), kIgnoredElements);
    if (feature.empty() || isAccessPoint(child)) {
      clean(child, depth + 1);
    } else {
      keepOwnProperties(child);
      if (!isOneOf(child.name(), {"config"}) || !child.first_child().empty()) ignore(child, feature);
      element.remove_child(child);
    }
  }
}

// Takes them out of the element's children.
void PlatformDocument::keepOwnProperties(pugi::xml_node element) {
  for (pugi::xml_node next = element.child("prop"); !next.empty();) {
    const pugi::xml_node property = std::exchange(next, next.next_sibling("prop"));
    const std::string id = lowerCase(trimmed(property.attribute("id").value()));
    if (!id.starts_with(kOwnPrefix)) continue;
    const Property stated{property.attribute("value").value(), where(property, harmless(id))};
    const bool isLocal = id.starts_with(kProcessorPrefix);
    const pugi::xml_node owner = isOneOf(element.name(), {"config"}) ? element.parent() : element;
    const Property& first =
        (isLocal ? ofProcessors_[owner] : properties_).try_emplace(id, stated).first->second;
    if (first.value != stated.value) {
      throw Refusal(fmt::format("{}: it {}is already {}", stated.where,
                                isLocal ? "" : "holds for the whole platform, and ", quoted(first.value)));
    }
    element.remove_child(property);
  }
}

std::optional<PlatformDocument::Property> PlatformDocument::takeProperty(const std::string& name) {
  auto found = properties_.extract(knownProperties_.emplace_back(std::string(kOwnPrefix) + name));
  return found ? std::optional(std::move(found.mapped())) : std::nullopt;
}

void PlatformDocument::refuseOtherProperties() const {
  if (properties_.empty()) return;
  const auto& [id, property] = *properties_.begin();
  refuseProperty(id, property);
}

void PlatformDocument::refuseProperty(const std::string& id, const Property& property) const {
  std::vector<std::string> known = knownProperties_;
  for (const ProcessorProperty& ofProcessor : processorProperties()) known.push_back(ofProcessor.id());
  const std::string closest = closestWord(id, known);
  throw Refusal(fmt::format("{}: there is no such property{}", property.where,
                            closest.empty() ? "" : "; did you mean " + closest + "?"));
}

void PlatformDocument::cleanAttributes(pugi::xml_node element) {
  std::set<std::string> seen;
  for (pugi::xml_attribute next = element.first_attribute(); !next.empty();) {
    const pugi::xml_attribute attribute = std::exchange(next, next.next_attribute());
    if (!seen.insert(attribute.name()).second) {
      throw Refusal(
          fmt::format("{}: malformed XML: {} is given twice", where(element), quoted(attribute.name())));
    }
    if (const std::string_view feature = featureNamed(attribute.name(), kIgnoredAttributes);
        !feature.empty()) {
      ignore(element, feature);
      element.remove_attribute(attribute);
    } else {
      checkQuantity(element, attribute);
    }
  }
  for (const std::string link : {"bb", "loopback"}) {
    const pugi::xml_attribute latency = element.attribute((link + "_lat").c_str());
    if (!latency.empty() && !isZero(latency.value()) && element.attribute((link + "_bw").c_str()).empty()) {
      throw Refusal(fmt::format("{0}: {1}_lat needs a {1}_bw above zero", where(element), link));
    }
  }
  if (has(element, "sharing_policy", "WIFI")) {
    ignore(element, "Wi-Fi rate levels and collisions (a cell is one shared link at its first rate)");
  }
  if (!element.attribute("radical").empty()) hosts_ += radicals(element).size();
  checkHostCount(element, hosts_);
}

// Rewrites quantities in base units, so that both ways of routing accept and refuse the same spellings.
void PlatformDocument::checkQuantity(pugi::xml_node element, pugi::xml_attribute attribute) {
  const std::string_view name = attribute.name();
  const std::string_view value = attribute.value();
  const bool isOptionalLink = name == "bb_bw" || name == "loopback_bw" || name == "limiter_link";
  std::string plain;
  if (name == "lat" || name == "latency" || name.ends_with("_lat")) {
    plain = fmt::format("{}s", value.empty() ? 0 : parseLatency(value, where(element, name)));
  } else if (isOptionalLink && (value.empty() || isZero(value))) {
    element.remove_attribute(attribute);
    return;
  } else if (isOptionalLink || name == "bw" || name == "bandwidth" || name.starts_with("bw_")) {
    const bool hasLevels = has(element, "sharing_policy", "WIFI");
    const auto levels = hasLevels ? quantityList(value, ",;", where(element, name)) : std::vector{value};
    const std::string_view first = levels.empty() ? value : levels.front();
    plain = fmt::format("{}Bps", parseBandwidth(first, where(element, name)));
  } else if (name == "speed") {
    const std::vector<std::string_view> states = quantityList(value, ",", where(element, name));
    const pugi::xml_attribute chosen = element.attribute("pstate");
    const std::optional<int> state = chosen.empty() ? 0 : wholeNumber(chosen.value());
    if (!state || *state >= static_cast<int>(states.size())) {
      throw Refusal(fmt::format("{}: speed has no entry for the host's power state", where(element)));
    }
    if (states.size() > 1) ignore(element, "power states other than the initial one");
    const std::string speed = fmt::format("{}f", parseSpeed(states[*state], where(element, name)));
    plain = speed;
    for (int earlier = 0; earlier < *state; ++earlier) plain += "," + speed;
  } else if (name == "core") {
    plain = std::to_string(positiveCount(value, where(element, name)));
  } else if (name == "coordinates" && value.find(',') != std::string_view::npos) {
    throw Refusal(fmt::format("{}: {} is not three numbers with spaces between them{}", where(element, name),
                              quoted(value), commaAdvice(value)));
  } else {
    return;
  }
  attribute.set_value(plain.c_str());
}

void PlatformDocument::ignore(pugi::xml_node element, std::string_view feature) {
  if (ignored_.insert(feature).second)
    remarks_.push_back(fmt::format("{}: ignoring {}", where(element), feature));
}

void PlatformDocument::checkHostCount(pugi::xml_node element, std::size_t hosts) const {
  if (hosts <= kMostNodes) return;
  throw Refusal(fmt::format("{}: a platform may have at most {} hosts", where(element), kMostNodes));
}

std::vector<int> PlatformDocument::radicals(pugi::xml_node element) const {
  const std::string_view list = element.attribute("radical").value();
  refuseThousandsCommas(list, where(element, "radical") + ": ");
  std::vector<int> numbers;
  for (const std::string_view range : split(list, ",")) {
    const std::size_t dash = range.find('-');
    const std::optional<int> first = wholeNumber(range.substr(0, dash));
    const std::optional<int> last =
        dash == std::string_view::npos ? first : wholeNumber(range.substr(dash + 1));
    if (!first || !last || *last < *first) {
      throw Refusal(
          fmt::format("{}: {} is not a range, such as 0-99", where(element, "radical"), quoted(range)));
    }
    checkHostCount(element, numbers.size() + (*last - *first) + 1);
    for (int offset = 0; offset <= *last - *first; ++offset) numbers.push_back(*first + offset);
  }
  if (numbers.empty()) throw Refusal(where(element, "radical") + ": no hosts are listed");
  return numbers;
}

std::vector<std::string> PlatformDocument::hostNames(pugi::xml_node element) const {
  if (isOneOf(element.name(), {"host", "peer"})) return {element.attribute("id").value()};
  if (element.attribute("radical").empty()) return {};
  std::vector<std::string> names;
  const std::string prefix = element.attribute("prefix").value();
  const std::string suffix = element.attribute("suffix").value();
  for (const int number : radicals(element)) names.push_back(prefix + std::to_string(number) + suffix);
  return names;
}

SimGridInput PlatformDocument::forSimGrid() const {
  SimGridInput input{path_,
                     R"(<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">)"};
  int line = 1;
  write(root(), line, input);
  return input;
}

void PlatformDocument::write(pugi::xml_node element, int& line, SimGridInput& input) const {
  const std::string_view name = element.name();
  if (name == "link" && has(element, "sharing_policy", "WIFI")) {
    input.wifiBandwidths.push_back(
        fmt::format("{}={}", element.attribute("bandwidth").value(), element.attribute("id").value()));
  }
  for (const std::string& host : hostNames(element)) input.hostNames.append(host).push_back('\0');
  input.declaresLoopback |= !element.attribute("loopback_bw").empty() ||
                            (name == "route" && has(element, "src", element.attribute("dst").value()));

  for (const int wanted = lineAt(element.offset_debug()); line < wanted; ++line) input.xml += '\n';
  // SimGrid 4.0 crashes on a torus, fat tree or dragonfly that lies in no zone.
  const bool needsZone = name == "cluster" && element.parent() == root();
  if (needsZone) input.xml += fmt::format(R"(<zone id="around line {}" routing="Full">)", line);
  input.xml += fmt::format("<{}", name);
  for (const pugi::xml_attribute attribute : element.attributes()) {
    input.xml += fmt::format(" {}=\"", attribute.name());
    appendEscaped(attribute.value(), input.xml);
    input.xml += '"';
  }
  input.xml += '>';
  for (const pugi::xml_node child : element.children()) write(child, line, input);
  input.xml += fmt::format("</{}>{}", name, needsZone ? "</zone>" : "");
}

}  // namespace mpisim
