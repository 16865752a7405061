#pragma once

#include <set>

#include "simcore/diagnosis/sleep_watch.hpp"
#include "simcore/explore/file_footprint.hpp"
#include "simcore/explore/step_runner.hpp"

namespace mpisim {

// Notices a rank that looks at the same files again and again, and when it will do so for ever unless one of
// them changes.
class FileLoop {
 public:
  // For each request that changes nothing. `look` stands for the request and its reply.
  void looked(const Fingerprint& look, const FileFootprint& footprint);
  // For the step that follows each request.
  void stepped(StepRunner& runner, RankId rank, Step& step);

  std::uint64_t laps() const { return laps_; }
  bool isEndless() const { return endless_; }
  bool looksAt(std::uint64_t resource) const { return resources_.contains(resource); }

 private:
  // Brent's way of noticing a circle.
  Fingerprint landmark_;
  std::uint64_t sinceLandmark_ = 0;
  std::uint64_t longestLap_ = 0;

  std::uint64_t laps_ = 0;
  std::set<std::uint64_t> resources_;  // from the end of the first lap on
  Fingerprint memory_;                 // of the rank, after an earlier lap
  Seconds slept_ = 0;                  // in this lap
  SleepWatch sleeps_;
  bool lapEnded_ = false;
  bool readClock_ = false;
  bool endless_ = false;
};

}  // namespace mpisim
