#include "report/html/overview_builder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mpisim {
namespace {

constexpr int kOverviewRows = 256;
constexpr int kOverviewColumns = 512;
constexpr int kFineColumns = 2048;
constexpr int kChangesInARow = kFineColumns + 2;

}  // namespace

OverviewBuilder::OverviewBuilder(int ranks) : lanes_(ranks) {
  const int ranksPerRow = groupsOf(ranks, kOverviewRows);
  overview_ = {.ranksPerRow = ranksPerRow, .rows = groupsOf(ranks, ranksPerRow), .columns = kOverviewColumns};
  changes_.resize(overview_.rows * kActivities * kChangesInARow);
}

void OverviewBuilder::extendTo(Seconds until) {
  overview_.until = until;
  if (span_ == 0) span_ = until;
  while (span_ < until) doubleSpan();
}

void OverviewBuilder::record(const TraceEvent& event) {
  endSleep(event.rank);
  Lane& lane = lanes_[event.rank];
  lane.latest = event.time;
  if (event.kind == TraceKind::Collective) lane.waitingAs = InCollective;
  if (event.kind == TraceKind::Send || event.kind == TraceKind::Receive) lane.waitingAs = Waiting;
  if (event.kind == TraceKind::Block) lane.waitingSince = event.time;
  if (event.kind == TraceKind::Resume && lane.waitingSince) {
    add(event.rank, lane.waitingAs, *lane.waitingSince, event.time);
    lane.waitingSince.reset();
  }
  if (event.kind == TraceKind::Sleep) {
    lane.sleepingSince = event.time;
    lane.latest += event.duration();
  }
  if (event.kind == TraceKind::Overhead && !lane.waitingSince)
    add(event.rank, Waiting, event.time, event.time + event.duration());
}

std::optional<Overview> OverviewBuilder::finish() {
  if (span_ == 0) return std::nullopt;
  for (RankId rank = 0; rank < std::ssize(lanes_); ++rank) {
    const Lane& lane = lanes_[rank];
    endSleep(rank);
    add(rank, Alive, 0, lane.waitingSince ? span_ : lane.latest);
    if (lane.waitingSince) add(rank, Stuck, *lane.waitingSince, span_);
  }
  overview_.shares.resize(overview_.rows * kOverviewColumns * kActivities);
  const double width = overview_.until / span_ * kFineColumns / kOverviewColumns;
  for (int row = 0; row < overview_.rows; ++row) {
    for (int activity = 0; activity < kActivities; ++activity) {
      const std::span<double> fine = changesOf(row, activity);
      std::partial_sum(fine.begin(), fine.end(), fine.begin());
      for (int column = 0; column < kOverviewColumns; ++column) {
        const double left = column * width;
        const double right = left + width;
        double sum = 0;
        for (int at = static_cast<int>(left); at < right; ++at) {
          sum += fine[at] * (std::min<double>(right, at + 1) - std::max<double>(left, at));
        }
        overview_.shares[(row * kOverviewColumns + column) * kActivities + activity] =
            std::lround(255 * std::clamp(sum / width / overview_.ranksPerRow, 0.0, 1.0));
      }
    }
  }
  return std::move(overview_);
}

std::span<double> OverviewBuilder::changesOf(int row, int activity) {
  return std::span(changes_).subspan((row * kActivities + activity) * kChangesInARow, kChangesInARow);
}

void OverviewBuilder::add(RankId rank, Activity activity, Seconds from, Seconds to) {
  if (span_ == 0) return;
  const std::span<double> changes = changesOf(rank / overview_.ranksPerRow, activity);
  for (const auto& [time, change] : {std::pair(from, 1.0), std::pair(to, -1.0)}) {
    const double position = std::clamp(time / span_, 0.0, 1.0) * kFineColumns;
    const int column = static_cast<int>(position);
    changes[column] += change * (column + 1 - position);
    changes[column + 1] += change * (position - column);
  }
}

void OverviewBuilder::endSleep(RankId rank) {
  Lane& lane = lanes_[rank];
  if (lane.sleepingSince) add(rank, Sleeping, *lane.sleepingSince, lane.latest);
  lane.sleepingSince.reset();
}

void OverviewBuilder::doubleSpan() {
  span_ *= 2;
  for (int row = 0; row < overview_.rows; ++row) {
    for (int activity = 0; activity < kActivities; ++activity) {
      const std::span<double> fine = changesOf(row, activity);
      std::partial_sum(fine.begin(), fine.end(), fine.begin());
      for (int at = 0; at < kChangesInARow; ++at) {
        fine[at] = at < kFineColumns / 2 ? (fine[2 * at] + fine[2 * at + 1]) / 2 : 0;
      }
      std::adjacent_difference(fine.begin(), fine.end(), fine.begin());
    }
  }
}

}  // namespace mpisim
