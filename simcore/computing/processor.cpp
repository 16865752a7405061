#include "simcore/computing/processor.hpp"

#include <algorithm>
#include <cmath>

namespace mpisim {
namespace {

// Sums of ticks must stay exact in a double, however absurd the platform.
Ticks wholeTicks(double ticks) { return std::llround(std::min(ticks, 1e9)); }
Ticks ticksOfCycles(double cycles) { return wholeTicks(cycles * kTicksPerCycle); }

double givenOr(double given, double usual) { return given > 0 ? given : usual; }

}  // namespace

Core coreOf(const Processor& processor, double speed, int cores, int busy) {
  constexpr double kMebibyte = 1 << 20;
  const double ticksPerSecond = speed * kTicksPerInstruction;
  // A laptop has the least of these, and a server has that much for each core.
  const double l3Bytes = givenOr(processor.l3Bytes, std::max(24.0, 2.0 * cores) * kMebibyte);
  const double nodeBandwidth = givenOr(processor.memoryBandwidth, std::max(60e9, 5e9 * cores));
  const double bandwidth = std::min(processor.coreBandwidth, nodeBandwidth / busy);

  const auto level = [&](double bytes, double cycles, double cyclesPerLine) {
    return Core::Level{static_cast<std::uint64_t>(bytes), ticksOfCycles(cycles), ticksOfCycles(cyclesPerLine),
                       ticksOfCycles(std::max(cyclesPerLine, cycles / processor.parallelMisses))};
  };
  constexpr double kL3CyclesPerLine = 2.5;
  const double clock = speed / kInstructionsPerCycle;
  const Core::Level memory = level(0, std::max(processor.l3Cycles, processor.memoryLatency * clock),
                                   std::max(kL3CyclesPerLine, (1 << Core::kLineBits) / bandwidth * clock));
  return {.window = std::min(static_cast<int>(48 * processor.width), Core::kLargestWindow),
          .perInstruction = ticksOfCycles(1 / processor.width),
          .perFloatLoad = ticksOfCycles(1 / processor.floatLoads),
          .add = ticksOfCycles(processor.addCycles),
          .multiply = ticksOfCycles(processor.multiplyCycles),
          .divide = ticksOfCycles(processor.divideCycles),
          .reload = ticksOfCycles(processor.reloadCycles),
          .branchMiss = ticksOfCycles(processor.branchMissCycles),
          .conflictLoad = ticksOfCycles(processor.conflictLoadCycles),
          .conflictStore = ticksOfCycles(processor.conflictStoreCycles),
          .perThousandFlops = wholeTicks(1000 / givenOr(processor.blasSpeed, 4 * speed) * ticksPerSecond),
          .levels = {level(processor.l1Bytes, 4, 0), level(processor.l2Bytes, 14, 1.25),
                     level(l3Bytes / busy + processor.l2Bytes, processor.l3Cycles, kL3CyclesPerLine), memory},
          .perLineOfShare = ticksOfCycles((1 << Core::kLineBits) / (nodeBandwidth / busy) * clock)};
}

}  // namespace mpisim
