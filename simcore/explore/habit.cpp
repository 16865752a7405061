#include "simcore/explore/habit.hpp"

#include <algorithm>

namespace mpisim {

Habit::Habit(std::uint64_t seed, std::uint64_t schedule, int ranks, std::uint64_t naturalChoices)
    : key_(static_cast<std::int64_t>(
          randomBits({static_cast<std::int64_t>(seed), static_cast<std::int64_t>(schedule)}))),
      ranks_(ranks),
      kind_(static_cast<Kind>(schedule % static_cast<int>(Kind::Count))),
      restIsNatural_(draw(2) == 0),
      meanStretch_(std::max<std::uint64_t>(2 * naturalChoices >> draw(6), 2)),
      strayRate_(std::max<std::uint64_t>(naturalChoices >> draw(5), 2)),
      missRate_(2U << draw(4)) {}

void Habit::beginChoice() {
  if (draw(meanStretch_) == 0) ++stretch_;
  strays_ = kind_ == Kind::Uniform || draw(strayRate_) == 0;
}

std::uint64_t Habit::likingFor(const Option& option, RankId peer, bool isNatural, bool isNewest) {
  const RankId rank = option.point.rank;
  const std::uint64_t chance = draw(std::uint64_t{1} << 32U);
  const std::uint64_t usual = isNatural && restIsNatural_ ? std::uint64_t{1} << 32U : chance;
  // A miss is the way to wait at a poll, so it beats what is slow.
  if (isMiss(option.pick))
    return kWelcome + (kind_ != Kind::Natural && draw(missRate_) == 0 ? kWelcome : strays_ ? chance : 0);
  if (strays_ && kind_ <= Kind::Natural) return kWelcome + chance;
  switch (kind_) {
    case Kind::Newest:
      return kWelcome + (isNewest ? 2 : 1);
    case Kind::SlowRank:
      return (peer == static_cast<RankId>(fixed(0, 0) % ranks_) ? 0 : kWelcome) + usual;
    case Kind::SlowLinks:
      return (fixed(peer, rank) % (2U << fixed(-1, -1) % 3) == 0 ? 0 : kWelcome) + usual;
    case Kind::Priorities:
      return (fixed(peer, -1) % 4 == 0 ? 0 : kWelcome) + fixed(peer, -2);
    default:
      return kWelcome + (isNatural ? 2 : 1);
  }
}

bool Habit::prefersToWait(std::uint64_t liking) {
  return liking < kWelcome || (strays_ && draw(kind_ == Kind::Uniform ? 8 : 2) == 0);
}

}  // namespace mpisim
