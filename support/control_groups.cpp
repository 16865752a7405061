#include "support/control_groups.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "support/files.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

std::string kernelFile(const std::string& path) {
  return access(path.c_str(), R_OK) == 0 ? readFile(path) : "";
}

std::string_view fieldOf(std::string_view line, int index, char separator = ' ') {
  for (; index > 0; --index) line.remove_prefix(std::min(line.find(separator), line.size() - 1) + 1);
  return line.substr(0, line.find(separator));
}

bool lists(std::string_view list, std::string_view name) {
  return ("," + std::string(list) + ",").find("," + std::string(name) + ",") != std::string::npos;
}

// 0 for "max" and -1, which mean no limit.
std::uint64_t amountIn(std::string_view text) {
  return std::max(std::strtoll(std::string(text).c_str(), nullptr, 10), 0LL);
}

// The path of this process's group in the hierarchy with this controller. Version 2 has the empty one.
std::optional<std::string> ownGroup(const std::string& memberships, std::string_view controller) {
  for (const std::string_view line : linesOf(memberships)) {
    if (lists(fieldOf(line, 1, ':'), controller)) {
      return std::string(line.substr(line.find(':', line.find(':') + 1) + 1));
    }
  }
  return std::nullopt;
}

void tighten(ControlGroupLimits& limits, const std::string& folder, std::string_view controller) {
  const auto amount = [&](const char* name) { return amountIn(kernelFile(folder + name)); };
  std::uint64_t memory = 0;
  std::uint64_t quota = 0;
  std::uint64_t period = 0;
  if (controller == "memory") {
    memory = amount("/memory.limit_in_bytes");
  } else if (controller == "cpu") {
    quota = amount("/cpu.cfs_quota_us");
    period = amount("/cpu.cfs_period_us");
  } else {
    memory = amount("/memory.max");
    const std::string both = kernelFile(folder + "/cpu.max");
    quota = amountIn(both);
    period = amountIn(fieldOf(both, 1));
  }
  if (memory > 0) limits.memory = std::min(limits.memory, memory);
  if (quota > 0 && period > 0) {
    limits.cores = static_cast<int>(std::min<std::uint64_t>(limits.cores, (quota - 1) / period + 1));
  }
}

}  // namespace

ControlGroupLimits controlGroupLimits(const std::string& root) {
  ControlGroupLimits limits;
  const std::string memberships = kernelFile(root + "/proc/self/cgroup");
  const std::string mounts = kernelFile(root + "/proc/self/mountinfo");
  for (const std::string_view mount : linesOf(mounts)) {
    const std::string_view details = mount.substr(std::min(mount.find(" - "), mount.size()));
    const std::string_view type = fieldOf(details, 2);
    for (const std::string_view controller : {"", "memory", "cpu"}) {
      const bool mounted =
          controller.empty() ? type == "cgroup2" : type == "cgroup" && lists(fieldOf(details, 4), controller);
      const std::optional<std::string> group = mounted ? ownGroup(memberships, controller) : std::nullopt;
      if (!group) continue;
      // A container sees only the part of the hierarchy from its own group down.
      const std::string top(fieldOf(mount, 3) == "/" ? "" : fieldOf(mount, 3));
      std::string below = group->starts_with(top + "/") ? group->substr(top.size()) : "";
      for (;; below.resize(below.rfind('/'))) {
        tighten(limits, root + std::string(fieldOf(mount, 4)) + below, controller);
        if (below.empty()) break;
      }
    }
  }
  return limits;
}

}  // namespace mpisim
