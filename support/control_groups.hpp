// The limits that containers, batch systems and systemd set through control groups, version 1 or 2.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace mpisim {

// The tightest of this process's groups and of those above them.
struct ControlGroupLimits {
  std::uint64_t memory = std::numeric_limits<std::uint64_t>::max();
  int cores = std::numeric_limits<int>::max();  // the quota of processor time, rounded up
};

// `root` is put before every path of the kernel's.
ControlGroupLimits controlGroupLimits(const std::string& root = "");

}  // namespace mpisim
