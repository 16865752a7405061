// What `mpisim calibrate` finds, and the platform file that says it.
#pragma once

#include <string>
#include <vector>

#include "cli/output_kinds.hpp"

namespace mpisim {

struct MeasuredMachine {
  // Names and values, which need no escaping.
  using Settings = std::vector<std::pair<std::string, std::string>>;

  // Replaces the value that the <cluster> has for it.
  void setAttribute(const std::string& name, const std::string& value);

  Settings attributes{{"id", "measured"}, {"prefix", "node-"}, {"suffix", ""},
                      {"radical", "0"},   {"bw", "12.5GBps"},  {"lat", "500ns"}};
  Settings properties;
};

std::string platformFileOf(const MeasuredMachine& machine);
// Users go on to edit these files, so only one that is still as it was written counts as an earlier one.
OutputKind measuredPlatformKind();

}  // namespace mpisim
