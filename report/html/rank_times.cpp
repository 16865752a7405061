#include "report/html/rank_times.hpp"

#include <algorithm>
#include <utility>

namespace mpisim {

RankTimesBuilder::RankTimesBuilder(int ranks) : lanes_(ranks) {
  constexpr int kMostRows = 1024;
  times_.ranksPerRow = groupsOf(ranks, kMostRows);
  times_.rows.resize(groupsOf(ranks, times_.ranksPerRow));
}

void RankTimesBuilder::record(const TraceEvent& event) {
  Lane& lane = lanes_[event.rank];
  RankTime& row = times_.rows[event.rank / times_.ranksPerRow];
  const Seconds passed = event.time - std::exchange(lane.latest, event.time);
  row.alive += passed;
  if (lane.waiting) row.waiting += passed;
  if (event.kind == TraceKind::Block) lane.waiting = true;
  if (event.kind == TraceKind::Resume) lane.waiting = false;
  if (event.kind == TraceKind::Sleep) row.sleeping += event.duration();
  if (event.kind == TraceKind::Exit) row.stalled += event.duration();
  if (event.kind == TraceKind::Overhead && !lane.waiting) row.waiting += event.duration();
}

RankTimes RankTimesBuilder::finish() {
  const int ranks = static_cast<int>(lanes_.size());
  const Seconds end = std::ranges::max(lanes_, {}, &Lane::latest).latest;
  for (RankId rank = 0; rank < ranks; ++rank) {
    if (lanes_[rank].waiting) record({.kind = TraceKind::Resume, .rank = rank, .time = end});
  }
  int unaveraged = ranks;
  for (RankTime& row : times_.rows) {
    const int count = std::min(unaveraged, times_.ranksPerRow);
    unaveraged -= count;
    row = {row.alive / count, row.waiting / count, row.sleeping / count, row.stalled / count};
  }
  return std::move(times_);
}

}  // namespace mpisim
