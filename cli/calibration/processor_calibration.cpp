#include "cli/calibration/processor_calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <thread>

#include "cli/calibration/processor_probes.hpp"
#include "platforms/processor_properties.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"

namespace mpisim {
namespace {

// The probes are ideal loops. Programs lose this much to what the model leaves out, such as page faults,
// translation buffers and decoding. See docs/computation.md.
constexpr double kShareOfIdeal = 0.87;

// The clock changes, and another thread may share the core, for longer than a probe takes. So all are
// repeated between the other measurements, and the quickest time of each counts.
class CoreTimes {
 public:
  void measureAgain() {
    using namespace probes;
    for (const Probe probe : {cycle, emptyInstruction, floatLoad, addition, multiplication, division,
                              storeLoadAndAdd, branchMiss, conflictingLoad, conflictingStore}) {
      const Seconds time = probe();
      Seconds& least = least_.try_emplace(probe, time).first->second;
      least = std::min(least, time);
    }
  }

  Seconds ofCycle() const { return least_.at(probes::cycle); }

  void describe(Processor& processor) const {
    const auto cycles = [this](Probe probe) { return least_.at(probe) / ofCycle(); };
    processor.width = 1 / cycles(probes::emptyInstruction);
    processor.floatLoads = 1 / cycles(probes::floatLoad);
    processor.addCycles = cycles(probes::addition);
    processor.multiplyCycles = cycles(probes::multiplication);
    processor.divideCycles = cycles(probes::division);
    processor.reloadCycles = cycles(probes::storeLoadAndAdd) - 1;
    processor.branchMissCycles = cycles(probes::branchMiss);
    processor.conflictLoadCycles = cycles(probes::conflictingLoad);
    processor.conflictStoreCycles = cycles(probes::conflictingStore) - processor.conflictLoadCycles;
  }

 private:
  using Probe = Seconds (*)();
  std::map<Probe, Seconds> least_;
};

// Others who share the last cache come and go.
Seconds quietestLoad(std::size_t bytes, Seconds goodEnough) {
  constexpr int kTries = 6;
  Seconds best = probes::randomLoad(bytes);
  for (int tries = 1; tries < kTries && best >= goodEnough; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    best = std::min(best, probes::randomLoad(bytes));
  }
  return best;
}

// From the kernel, as sysconf knows none on AArch64.
std::optional<double> sizeOfDataCache(int level) {
  for (int index = 0;; ++index) {
    const std::string folder = fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/", index);
    if (!pathExists(folder + "size")) return std::nullopt;
    if (std::stoi(readFile(folder + "level")) == level &&
        !readFile(folder + "type").starts_with("Instruction"))
      return 1024 * std::stod(readFile(folder + "size"));
  }
}

void measureMemory(int cores, CoreTimes& coreTimes, Processor& processor) {
  processor.l1Bytes = sizeOfDataCache(1).value_or(processor.l1Bytes);
  processor.l2Bytes = sizeOfDataCache(2).value_or(processor.l2Bytes);
  const std::size_t beyondCaches = std::min<std::size_t>(256 << 20, memoryLimit().bytes / 4);
  const auto beyondL2 = static_cast<std::size_t>(3 * processor.l2Bytes);
  const Seconds l3Latency = quietestLoad(beyondL2, 0);
  coreTimes.measureAgain();
  processor.memoryLatency = probes::randomLoad(beyondCaches);
  coreTimes.measureAgain();
  processor.parallelMisses = processor.memoryLatency / probes::independentRandomLoad(beyondCaches);
  // A virtual machine has less of the last cache than it is told, and some cores reach only a part of it.
  std::size_t fits = beyondL2;
  const Seconds slowestHit = std::sqrt(l3Latency * processor.memoryLatency);
  while (fits < beyondCaches / 2 && quietestLoad(fits / 2 * 3, slowestHit) < slowestHit) fits = fits / 2 * 3;
  processor.l3Bytes = static_cast<double>(fits);
  coreTimes.measureAgain();
  processor.coreBandwidth = probes::bytesPerSecond(beyondCaches, 1);
  processor.memoryBandwidth = std::max(processor.coreBandwidth, probes::bytesPerSecond(beyondCaches, cores));
  coreTimes.measureAgain();
  processor.l3Cycles = l3Latency / coreTimes.ofCycle();
}

}  // namespace

void measureProcessor(MeasuredMachine& machine) {
  const int cores = availableCores();
  Processor processor;
  CoreTimes coreTimes;
  coreTimes.measureAgain();
  measureMemory(cores, coreTimes, processor);
  coreTimes.describe(processor);
  processor.blasSpeed = probes::blasFlopsPerSecond().value_or(0);
  const Seconds cycle = coreTimes.ofCycle();

  machine.setAttribute("core", std::to_string(cores));
  machine.setAttribute("speed", fmt::format("{:.4g}Gf", kShareOfIdeal * kInstructionsPerCycle / cycle / 1e9));
  for (const ProcessorProperty& property : processorProperties()) {
    double& value = processor.*property.member;
    if (value == 0 && property.least > 0) continue;
    value = std::clamp(value, property.least, property.most);
    machine.properties.emplace_back(property.id(), property.text(processor));
  }
}

}  // namespace mpisim
