// Adds up how threads spend the time in which their rank has several.
#pragma once

#include <map>

#include "report/html/recording.hpp"

namespace mpisim {

class ThreadTimesBuilder {
 public:
  void record(const TraceEvent& event);
  ThreadTimes finish();

 private:
  struct Lane {
    void turnTo(ThreadActivity next, Seconds now);

    ThreadTime time;
    ThreadActivity activity = ThreadActivity::Idle;
    Seconds since = 0;
  };

  std::map<std::pair<RankId, std::uint32_t>, Lane> lanes_;
  Seconds end_ = 0;
};

}  // namespace mpisim
