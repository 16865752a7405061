// Cuts an execution down to a Recording while it runs, in memory that does not grow with its length.
// It keeps about the last `eventLimit` events, since a fault is at the end, and from before them the output
// and the requests and waits that are still open.
#pragma once

#include <map>

#include "report/html/latest_events.hpp"
#include "report/html/overview_builder.hpp"
#include "report/html/rank_times.hpp"
#include "report/html/recording.hpp"
#include "report/html/thread_times.hpp"

namespace mpisim {

class Recorder final : public TraceSink {
 public:
  Recorder(int ranks, std::uint64_t eventLimit);

  void record(const TraceEvent& event) override;
  void lowerLimit(std::uint64_t eventLimit);
  // Call once, after the last event.
  Recording finish();

 private:
  void countTraffic(const TraceEvent& event);
  void keepOutput(const NumberedEvent& output);
  void keepFinding(const NumberedEvent& finding);
  void cutToLimit();
  void leaveOut(const NumberedEvent& numbered);
  std::vector<NumberedEvent> stillOpen() const;

  int ranks_;
  std::uint64_t eventLimit_;
  Recording recording_;
  RankTimesBuilder rankTimes_;
  ThreadTimesBuilder threadTimes_;
  LatestEvents latest_;
  Moment start_;  // events before it are left out
  std::optional<OverviewBuilder> overview_;
  std::vector<std::vector<std::optional<NumberedEvent>>> open_;  // by rank, of what is left out
  std::vector<NumberedEvent> withText_;
  std::size_t outputBytes_ = 0;
  std::map<std::pair<RankId, std::string>, int> found_;
};

}  // namespace mpisim
