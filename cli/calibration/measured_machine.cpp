#include "cli/calibration/measured_machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "simcore/base/fingerprint.hpp"
#include "support/files.hpp"

namespace mpisim {
namespace {

std::string closingRemark(std::string_view content) {
  return fmt::format("<!-- Written by mpisim calibrate; checksum {:016x} -->\n",
                     Fingerprint::of(std::as_bytes(std::span(content))).low);
}

}  // namespace

void MeasuredMachine::setAttribute(const std::string& name, const std::string& value) {
  const auto known = std::ranges::find(attributes, name, &Settings::value_type::first);
  (known != attributes.end() ? *known : attributes.emplace_back()) = {name, value};
}

std::string platformFileOf(const MeasuredMachine& machine) {
  std::string text = R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster)";
  for (const auto& [name, value] : machine.attributes) text += fmt::format(R"( {}="{}")", name, value);
  text += ">\n";
  for (const auto& [id, value] : machine.properties)
    text += fmt::format("    <prop id=\"{}\" value=\"{}\"/>\n", id, value);
  text += "  </cluster>\n</platform>\n";
  return text + closingRemark(text);
}

OutputKind measuredPlatformKind() {
  return {"a platform file as mpisim calibrate wrote it", [](const std::string& path) {
            const std::string text = readStart(path, 1 << 20);
            const std::string_view content = std::string_view(text).substr(0, text.rfind("<!--"));
            return text.substr(content.size()) == closingRemark(content);
          }};
}

}  // namespace mpisim
