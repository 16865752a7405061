// Adds up how the ranks spend their time, over all events and not only those that a page keeps.
#pragma once

#include "report/html/recording.hpp"

namespace mpisim {

class RankTimesBuilder {
 public:
  explicit RankTimesBuilder(int ranks);

  void record(const TraceEvent& event);
  RankTimes finish();

 private:
  struct Lane {
    Seconds latest = 0;
    bool waiting = false;
  };

  RankTimes times_;
  std::vector<Lane> lanes_;  // by rank
};

}  // namespace mpisim
