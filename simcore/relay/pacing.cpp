#include "simcore/relay/pacing.hpp"

#include <algorithm>
#include <utility>

namespace mpisim::relay {
namespace {

using namespace std::chrono_literals;

// Until there have been so many turns, a job is not one that passes many messages.
constexpr int kTurnsBeforeKeeping = 256;
// Others may need the core too.
constexpr auto kTimeOnACore = 500ms;
constexpr auto kStretch = 10ms;
constexpr auto kTrial = 3ms;
constexpr auto kShortestInterval = 20ms;
constexpr auto kLongestInterval = 1s;
// Staying awake for turns that are longer than this would only waste power.
constexpr auto kLongTurn = 50us;

}  // namespace

Pace Pacer::paceFor(RankId rank) {
  ++turns_;
  if (way_ != Way::Anywhere) {
    if (const Clock::time_point now = Clock::now(); now > endsAt_) endStretch(now);
  } else if (turns_ == kTurnsBeforeKeeping) {
    core_ = presentCore();
    coreChosenAt_ = Clock::now();
    begin(best_, kTrial);
  }
  const bool goesAgain = std::exchange(lastRank_, rank) == rank;
  switch (way_) {
    case Way::Anywhere:
      return {};
    case Way::Sleeping:
      return {core_};
    case Way::Yielding:
      return {core_, {.yields = goesAgain ? 2U : 0U}, {.yields = 4}};
    case Way::Apart:
      return {core_, {.looks = goesAgain ? 10'000U : 0U, .yields = 2}, {.looks = 200'000}};
  }
  return {};
}

void Pacer::endStretch(Clock::time_point now) {
  const Clock::duration perTurn = (now - began_) / turns_;
  if (onTrial_ != nullptr) {
    judgeTrial(perTurn, now);
    return begin(best_, kStretch);
  }
  // The computer may have become busy.
  if (perTurn > 2 * std::exchange(perTurnOfBest_, perTurn)) rivals_.front() = {Way::Sleeping};
  if (perTurn > kLongTurn) best_ = Way::Sleeping;
  if (best_ != Way::Apart && now - coreChosenAt_ > kTimeOnACore) return begin(Way::Anywhere, {});
  for (Rival& rival : rivals_) {
    if (rival.way == best_ || rival.nextTrial > now || perTurn > kLongTurn) continue;
    if (rival.way == Way::Apart && allowedCores().size() < 2) continue;
    onTrial_ = &rival;
    return begin(rival.way, kTrial);
  }
  begin(best_, kStretch);
}

void Pacer::judgeTrial(Clock::duration perTurn, Clock::time_point now) {
  Rival& rival = *std::exchange(onTrial_, nullptr);
  // A second core must earn its keep.
  const auto cost = [](Way way, Clock::duration time) { return time * (way == Way::Apart ? 5 : 4); };
  if (cost(rival.way, perTurn) < cost(best_, perTurnOfBest_)) {
    best_ = rival.way;
    perTurnOfBest_ = perTurn;
    return;
  }
  // On a busy core, each yield gives away a whole time slice. Such a trial is long, and must be rare.
  rival.interval = std::clamp<Clock::duration>(2 * rival.interval, kShortestInterval, kLongestInterval);
  rival.nextTrial = now + std::max(rival.interval, 8 * (now - began_));
}

void Pacer::begin(Way way, Clock::duration length) {
  if (std::exchange(way_, way) != way)
    way == Way::Apart ? keepOffCore(core_) : keepToCore(way == Way::Anywhere ? kAnyCore : core_);
  turns_ = 0;
  began_ = Clock::now();
  endsAt_ = began_ + length;
}

}  // namespace mpisim::relay
