#include "report/html/thread_times.hpp"

#include <algorithm>
#include <utility>

namespace mpisim {

void ThreadTimesBuilder::Lane::turnTo(ThreadActivity next, Seconds now) {
  time.seconds.at(static_cast<std::size_t>(std::exchange(activity, next))) += now - std::exchange(since, now);
}

void ThreadTimesBuilder::record(const TraceEvent& event) {
  end_ = std::max(end_, event.time);
  if (event.kind == TraceKind::Thread) {
    lanes_.try_emplace({event.rank, event.request}, Lane{{event.rank, event.request}})
        .first->second.turnTo(event.activity(), event.time);
  }
  if (event.kind != TraceKind::Exit) return;
  for (auto lane = lanes_.lower_bound({event.rank, 0});
       lane != lanes_.end() && lane->first.first == event.rank; ++lane)
    lane->second.turnTo(ThreadActivity::Idle, event.time);
}

ThreadTimes ThreadTimesBuilder::finish() {
  constexpr std::size_t kMostRows = 1024;
  ThreadTimes times{.threads = lanes_.size()};
  for (auto& [key, lane] : lanes_) {
    lane.turnTo(ThreadActivity::Idle, end_);
    if (times.rows.size() < kMostRows) times.rows.push_back(lane.time);
  }
  return times;
}

}  // namespace mpisim
