// The real cores that the engine and the ranks' processes run on. Only the speed depends on them.
#pragma once

#include <chrono>
#include <vector>

namespace mpisim::relay {

constexpr int kAnyCore = -1;
constexpr int kThisProcess = 0;

// As they were before any of the calls below.
std::vector<int> allowedCores();
int presentCore();
void keepToCore(int core, int process = kThisProcess);
void keepOffCore(int core);

std::chrono::nanoseconds processorTimeOf(int process);

}  // namespace mpisim::relay
