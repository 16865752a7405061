// Sums up the events that a page leaves out, in a fixed amount of memory. The time that they will cover is
// not known beforehand, so it keeps finer columns than the page's, and widens them as time goes on.
#pragma once

#include "report/html/recording.hpp"
#include "simcore/trace/trace_event.hpp"

namespace mpisim {

class OverviewBuilder {
 public:
  explicit OverviewBuilder(int ranks);

  // Call before events up to that time are recorded. It never goes back.
  void extendTo(Seconds until);
  void record(const TraceEvent& event);
  // Record the later events first: they tell which waits end.
  std::optional<Overview> finish();

 private:
  enum Activity : std::uint8_t { Alive, Waiting, Sleeping, Stuck, InCollective };
  static constexpr int kActivities = 5;

  struct Lane {
    Seconds latest = 0;
    std::optional<Seconds> waitingSince;
    std::optional<Seconds> sleepingSince;  // until `latest`, which the columns may not reach yet
    Activity waitingAs = Waiting;
  };

  std::span<double> changesOf(int row, int activity);
  void add(RankId rank, Activity activity, Seconds from, Seconds to);
  void endSleep(RankId rank);
  void doubleSpan();

  Overview overview_;
  std::vector<Lane> lanes_;  // by rank
  Seconds span_ = 0;         // of the fine columns together
  // By row, activity and fine column: how many more ranks are at it than in the column before.
  std::vector<double> changes_;
};

}  // namespace mpisim
