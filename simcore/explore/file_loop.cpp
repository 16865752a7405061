#include "simcore/explore/file_loop.hpp"

#include <bit>
#include <utility>

namespace mpisim {

void FileLoop::looked(const Fingerprint& look, const FileFootprint& footprint) {
  lapEnded_ = look == landmark_;
  if (lapEnded_) {
    ++laps_;
    sinceLandmark_ = 0;
  } else if (++sinceLandmark_ > longestLap_) {
    const std::uint64_t longer = 2 * longestLap_ + 1;
    *this = {};
    landmark_ = look;
    longestLap_ = longer;
  }
  if (laps_ == 0) return;
  for (const ResourceAccess& access : footprint.accesses) resources_.insert(access.resource);
}

void FileLoop::stepped(StepRunner& runner, RankId rank, Step& step) {
  readClock_ = readClock_ || step.readsClock;
  slept_ += step.lingers;
  if (!std::exchange(lapEnded_, false) || laps_ < 2) return;
  const bool readClock = std::exchange(readClock_, false);
  const Seconds slept = std::exchange(slept_, 0);
  endless_ = slept > 0 && sleeps_.isEndless(slept);
  // Saving the rank is costly, so that is done for fewer and fewer pairs of laps.
  const bool compares = laps_ > 2 && std::has_single_bit(laps_ - 1);
  if (!compares && !std::has_single_bit(laps_)) return;
  runner.save(rank, step);
  endless_ = endless_ || (compares && !readClock && step.after->fingerprint == memory_);
  memory_ = step.after->fingerprint;
}

}  // namespace mpisim
