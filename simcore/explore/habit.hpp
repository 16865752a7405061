// How one random schedule leans. Uniform draws almost never keep one rank or link slow for long, or leave all
// but one or two choices natural, and that is what most races need.
#pragma once

#include "simcore/base/random_bits.hpp"
#include "simcore/explore/choice_point.hpp"

namespace mpisim {

class Habit {
 public:
  Habit(std::uint64_t seed, std::uint64_t schedule, int ranks, std::uint64_t naturalChoices);

  // Once for each choice.
  void beginChoice();
  // Higher for an option that it likes better. `peer` is the rank that the option would hear from, or
  // negative.
  std::uint64_t likingFor(const Option& option, RankId peer, bool isNatural, bool isNewest);
  // Whether it would rather wait for another rank than take an option that it likes so much.
  bool prefersToWait(std::uint64_t liking);

 private:
  enum class Kind : std::uint8_t { Uniform, Newest, Natural, SlowRank, SlowLinks, Priorities, Count };
  static constexpr std::uint64_t kWelcome = std::uint64_t{1} << 62U;

  std::uint64_t draw(std::uint64_t below) { return randomBits({key_, ++draws_}) % below; }
  // The same for the whole stretch.
  std::uint64_t fixed(std::int64_t one, std::int64_t other) const {
    return randomBits({key_, -stretch_, one, other}) >> 8U;
  }

  std::int64_t key_;
  std::int64_t draws_ = 0;
  int ranks_;
  Kind kind_;
  bool restIsNatural_;
  std::uint64_t meanStretch_;  // choices between changes of what is slow
  std::uint64_t strayRate_;    // one choice in so many is uniform
  std::uint64_t missRate_;
  std::int64_t stretch_ = 1;
  bool strays_ = false;
};

}  // namespace mpisim
