#include "mpi_shim/libc/rank_clock.hpp"

#include <algorithm>
#include <cmath>

#include "simcore/process/own_process.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::rank_clock {
namespace {

// The ranks start on the two sides of a second's end. Seeded with those two seconds, glibc's rand() draws
// numbers that differ modulo anything up to 16.
constexpr Seconds kSkewedStart = 208.75;
constexpr Seconds kLead = 0.25;
constexpr Seconds kMostEarlyGain = 0.02;

enum class Skew : std::uint8_t { None, Behind, Ahead };

Skew skew() {
  if (!port::exploring()) return Skew::None;
  const Machine machine = Engine::active->machineFor(Variation::SkewedClocks);
  if (machine.variation != Variation::SkewedClocks) return Skew::None;
  return (port::rank() + machine.version) % 2 == 1 ? Skew::Ahead : Skew::Behind;
}

}  // namespace

// No clock is slow, so a sleep is never too short on any. The gain stays far below any generous timeout.
Seconds sinceStart() {
  own_process::chargeMeasuredWork();
  const Seconds time = port::now();
  return skew() == Skew::Ahead ? time + std::min(time / 4, kMostEarlyGain) + std::log1p(time) / 100 : time;
}

Seconds wallTime() { return (skew() == Skew::Ahead ? kLead : 0) + sinceStart(); }

Seconds calendarTime() {
  if (!port::exploring()) return Engine::active->machineFor(Variation::SkewedClocks).version + wallTime();
  return (skew() == Skew::None ? 0 : kSkewedStart) + wallTime();
}

}  // namespace mpisim::rank_clock
