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

  const auto cache = [](double bytes, double latency, double perLine) {
    return Core::Level{static_cast<std::uint64_t>(bytes), ticksOfCycles(latency), ticksOfCycles(perLine)};
  };
  const Core::Level l3 = cache(l3Bytes / busy + processor.l2Bytes, processor.l3Cycles, 2.5);
  const Core::Level memory{
      .latency = std::max(l3.latency, wholeTicks(processor.memoryLatency * ticksPerSecond)),
      .perLine = std::max(l3.perLine, wholeTicks((1 << Core::kLineBits) / bandwidth * ticksPerSecond))};
  return {.perInstruction = ticksOfCycles(1 / processor.width),
          .add = ticksOfCycles(processor.addCycles),
          .multiply = ticksOfCycles(processor.multiplyCycles),
          .divide = ticksOfCycles(processor.divideCycles),
          .reload = ticksOfCycles(processor.reloadCycles),
          .branchMiss = ticksOfCycles(processor.branchMissCycles),
          .perThousandFlops = wholeTicks(1000 / givenOr(processor.blasSpeed, 4 * speed) * ticksPerSecond),
          .levels = {cache(processor.l1Bytes, 4, 0), cache(processor.l2Bytes, 14, 1.25), l3, memory}};
}

}  // namespace mpisim
