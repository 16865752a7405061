#include "mpi_shim/threads/laps.hpp"

#include <algorithm>

#include "simcore/base/fingerprint.hpp"
#include "simcore/ranks/this_rank.hpp"

namespace mpisim::threads {
namespace {

std::uint64_t printOfCallers() {
  constexpr std::size_t kMostCallers = 8;
  const std::vector<Address> stack = this_rank::backtrace();
  return Fingerprint::of(std::as_bytes(std::span(stack).first(std::min(stack.size(), kMostCallers)))).low;
}

}  // namespace

[[gnu::noinline]] bool Laps::addLap(Address site, std::uint32_t most) {
  const std::uint64_t frame = site << 16U ^ reinterpret_cast<Address>(__builtin_frame_address(0));
  const auto isUsedUp = [&](const Place& place) { return place.frame == frame && place.laps >= most; };
  if (isInLoop_ && std::ranges::any_of(places_, isUsedUp)) return false;
  const std::uint64_t callers = printOfCallers();
  auto place = std::ranges::find_if(
      places_, [&](const Place& each) { return each.frame == frame && each.callers == callers; });
  if (place == places_.end() && places_.size() < kMostPlaces) {
    place = places_.insert(place, {frame, callers});
  }
  isInLoop_ = place == places_.end() || place->laps >= most;
  if (!isInLoop_) ++place->laps;
  return !isInLoop_;
}

Laps::Lap Laps::arrive(Address site, std::uint32_t mostEarlyLaps) {
  const std::size_t known = places_.size();
  if (addLap(site, isWaiting_ ? 1 : mostEarlyLaps)) {
    if (places_.size() > known) isWaiting_ = false;
    rushLeft_ = 0;
    return Lap::Early;
  }
  if (rushLeft_ == 0) return Lap::Worn;
  --rushLeft_;
  return Lap::Rushed;
}

bool Laps::waitsAgain(Address site) {
  noteWaiting();
  return !addLap(site, 1);
}

}  // namespace mpisim::threads
