#include "simcore/relay/core_sharing.hpp"

#include <algorithm>

#include "simcore/relay/cores.hpp"

namespace mpisim::relay {

CoreSharing::CoreSharing(int ranks, int jobs) {
  const std::vector<int> allowed = allowedCores();
  if (std::min(ranks, jobs) < std::ssize(allowed)) return;
  for (const int core : allowed) cores_.push_back({core});
}

CoreSharing::RealCore& CoreSharing::quietest() {
  const int present = presentCore();
  return *std::ranges::min_element(cores_, {}, [&](const RealCore& core) {
    return std::pair(core.working.size(), core.number != present);
  });
}

void CoreSharing::balance() {
  while (placesProcesses()) {
    RealCore& least = quietest();
    RealCore& most =
        *std::ranges::max_element(cores_, {}, [](const RealCore& core) { return core.working.size(); });
    if (most.working.size() <= least.working.size() + 1) return keepToCore(least.number);
    least.working.push_back(most.working.back());
    most.working.pop_back();
    keepToCore(least.number, least.working.back());
  }
}

void CoreSharing::prepareTurnOf(int process) {
  if (!placesProcesses()) return;
  ofTurn_ = &quietest();
  for (const int each : {kThisProcess, process}) keepToCore(ofTurn_->number, each);
}

void CoreSharing::noteWorkBegun(int process) {
  if (!placesProcesses()) return;
  ofTurn_->working.push_back(process);
  balance();
}

void CoreSharing::noteWorkEnded(int process) {
  for (RealCore& core : cores_) std::erase(core.working, process);
}

}  // namespace mpisim::relay
