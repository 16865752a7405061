#include "platforms/xml/message_properties.hpp"

#include "platforms/presets.hpp"
#include "platforms/text.hpp"

namespace mpisim {
namespace {

// Networks that bypass the kernel are well below this, and those that go through its TCP are above.
constexpr Seconds kLeastLatencyOfTcp = 10e-6;

bool looksLikeTcp(const PlatformDocument& document) {
  const auto isFastLink = [](pugi::xml_node element) {
    const pugi::xml_attribute latency =
        element.attribute(isOneOf(element.name(), {"link"}) ? "latency" : "lat");
    return !latency.empty() && platform_text::parseLatency(latency.value(), {}) < kLeastLatencyOfTcp;
  };
  return document.root().find_node(isFastLink).empty();
}

void readCosts(PlatformDocument& document, const std::string& level, MessageCosts& costs) {
  const auto read = [&](const char* name, BySize& value, BySize::Parse parse) {
    if (const auto property = document.takeProperty(level + name))
      value = BySize::parse(property->value, property->where, parse);
  };
  read("/send-overhead", costs.sendOverhead, platform_text::parseLatency);
  read("/receive-overhead", costs.receiveOverhead, platform_text::parseLatency);
  read("/gap", costs.gap, platform_text::parseLatency);
  read("/efficiency", costs.inflation, [](std::string_view text, std::string_view where) {
    return 1 / platform_text::parseShare(text, where);
  });
}

}  // namespace

void readMessageCosts(PlatformDocument& document, Platform& platform) {
  platform.betweenNodes = messageCostsOf(*findPreset(looksLikeTcp(document) ? "ethernet" : "cluster"));
  readCosts(document, "network", platform.betweenNodes);
  readCosts(document, "node", platform.withinNode);
}

}  // namespace mpisim
