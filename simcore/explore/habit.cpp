#include "simcore/explore/habit.hpp"

#include <algorithm>
#include <bit>

namespace mpisim {
namespace {

constexpr std::uint64_t kLast = ~std::uint64_t{0};
constexpr std::int64_t kLeastPatience = 256;

bool hearsNothing(const Option& option) { return isMiss(option.pick) || option.pick == kNoMore; }

}  // namespace

Habit::Habit(std::uint64_t seed, std::uint64_t schedule, int ranks, std::uint64_t naturalChoices)
    : key_(static_cast<std::int64_t>(
          randomBits({static_cast<std::int64_t>(seed), static_cast<std::int64_t>(schedule)}))),
      ranks_(ranks),
      hasDelays_(schedule % 5 != 4),
      order_(static_cast<Order>(draw(4) % 3)),
      slow_(static_cast<Slow>(schedule % static_cast<int>(Slow::Count))),
      scales_(std::max<std::uint64_t>(std::bit_width(naturalChoices), 4)),
      contrast_(2 + draw(scales_ - 1)),
      jitter_(1 + draw(5)),
      meanStretch_(std::max<std::uint64_t>(8 * naturalChoices >> draw(7), 2)),
      stallRate_(std::max<std::uint64_t>(naturalChoices >> draw(7), 3)),
      longestStall_(std::max<std::uint64_t>(2 * naturalChoices >> draw(5), 8)),
      strayRate_(std::max<std::uint64_t>((hasDelays_ ? 8 : 1) * naturalChoices >> draw(6), 2)),
      receivingTakesTime_(draw(2) == 0),
      makesPromises_(!hasDelays_ || draw(4) == 0),
      patience_(kLeastPatience + 4 * static_cast<std::int64_t>(naturalChoices)),
      busyUntil_(ranks) {}

void Habit::beginChoice() {
  if (draw(meanStretch_) == 0) ++stretch_;
  if (--patience_ == 0) {
    order_ = Order::Oldest;
    arrivals_.clear();
    std::ranges::fill(busyUntil_, now_);
  }
  strays_ = draw(strayRate_) == 0;
}

std::uint64_t Habit::slowness(News news, RankId to) const {
  const RankId from = news.peer;
  const std::uint64_t luck = fixed(-1, -1);
  const auto chosen = static_cast<RankId>(luck % ranks_);
  const auto slowIf = [&](bool isSlow) { return isSlow ? contrast_ : 0; };
  const auto isAmongSome = [&](std::uint64_t bits) { return bits % (2U << luck % 3) == 0; };
  switch (slow_) {
    case Slow::OneRank:
      return slowIf(from == chosen);
    case Slow::AllButOne:
      // Nor is a rank fast whose every answer is slow.
      return slowIf(from != chosen && to != chosen && from != to);
    case Slow::SomeRanks:
      return slowIf(isAmongSome(fixed(from, -1)));
    case Slow::EachRank:
      return fixed(from, -1) % (contrast_ + 1);
    case Slow::Slope:
      return contrast_ * std::clamp(luck % 2 == 0 ? from : ranks_ - 1 - from, 0, ranks_) / ranks_;
    case Slow::SomeLinks:
      return slowIf(from != to && isAmongSome(fixed(from, to)));
    case Slow::SomeTags:
      return slowIf(from != to && fixed(news.tag, -2) % 2 == 0);
    default:
      return 0;
  }
}

Habit::Moment Habit::afterDelay(News news, RankId to) {
  if (patience_ <= 0) return {0, now_.tick + 1};
  const std::uint64_t ticks = std::uint64_t{1} << (slowness(news, to) + draw(jitter_));
  return {draw(stallRate_) == 0 ? now_.choice + 1 + draw(longestStall_) : 0, now_.tick + ticks + draw(ticks)};
}

Habit::Moment Habit::laterOf(Moment one, Moment other) const {
  const std::uint64_t choice = std::max(one.choice, other.choice);
  return {choice > now_.choice ? choice : 0, std::max(one.tick, other.tick)};
}

std::uint64_t Habit::tieBreak(std::uint64_t arrival, std::size_t position) {
  if (strays_ || order_ == Order::Random) return draw(kLast);
  return order_ == Order::Oldest ? arrival : kLast - 1 - arrival - position;
}

Habit::Bid Habit::bidForReady(const Option& option, News news, std::size_t position) {
  const RankId rank = option.point.rank;
  // A poll finds what has arrived.
  if (hearsNothing(option))
    return {laterOf(busyUntil_[rank], {}), strays_ ? draw(kLast) : kLast, position, news.peer};
  if (!hasDelays_) return {{}, tieBreak(0, position), position, news.peer};
  Moment& arrival = arrivals_[linkOf(news.peer, rank)];
  if (arrival.tick == 0) arrival = afterDelay(news, rank);
  return {laterOf(arrival, busyUntil_[rank]), tieBreak(arrival.tick, position), position, news.peer};
}

Habit::Bid Habit::bidForPromise(const Option& option, News news, std::size_t position) {
  return {hasDelays_ ? afterDelay(news, option.point.rank) : Moment{}, draw(kLast), position, news.peer};
}

bool Habit::prefersPromiseTo(const Bid& bid) {
  if (!makesPromises_ || patience_ <= 0) return false;
  return bid.due.choice > 0 || bid.due.tick > now_.tick + (2U << jitter_) || (strays_ && draw(2) == 0);
}

void Habit::noteTaken(const Option& option, const Bid& bid) {
  if (!hasDelays_) return;
  const RankId rank = option.point.rank;
  now_ = {now_.choice + 1, std::max(now_.tick, bid.due.tick)};
  arrivals_[linkOf(bid.peer, rank)] = {};
  busyUntil_[rank] = receivingTakesTime_ || isMiss(option.pick) ? afterDelay({rank}, rank) : now_;
}

}  // namespace mpisim
