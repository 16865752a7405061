// Guesses where a branch goes from where it went before, after the same recent branches if it has seen those.
#pragma once

#include "simcore/base/block_code.hpp"

namespace mpisim {

class BranchPredictor {
 public:
  void forget() {
    history_ = 0;
    tables_ = {};
  }

  // Returns whether it guessed right. A branch that it has never seen gets the benefit of the doubt.
  bool learn(const BlockCode& from, const BlockCode& to) {
    const auto target = static_cast<std::uint8_t>(to.number);
    const Guess* trusted = nullptr;
    std::array<Guess*, kHistoryBits.size()> guesses{};
    for (std::size_t table = 0; table < guesses.size(); ++table) {
      const std::uint64_t recent = history_ & ((std::uint64_t{1} << kHistoryBits[table]) - 1);
      const std::uint64_t hash = (recent * 0xbf58476d1ce4e5b9 + from.number) * 0x9e3779b97f4a7c15;
      Guess& guess = *(guesses[table] = &tables_[table][hash >> (64 - kIndexBits)]);
      const auto tag = static_cast<std::uint16_t>(hash >> 32 | 1);
      if (guess.tag != tag) guess = {tag, target, -1};
      if (guess.confidence >= kLeastConfidence[table]) trusted = &guess;
    }
    const bool right = trusted == nullptr || trusted->target == target;
    for (Guess* guess : guesses) guess->learn(target);
    history_ = (history_ << 1) ^ (&to == from.following() ? 0 : to.number % 4 * 2 + 1);
    return right;
  }

 private:
  static constexpr std::array kHistoryBits{0, 10, 24, 63};
  // A short history may come again by chance. A long one is believed at once, as a sample has few repeats.
  static constexpr std::array kLeastConfidence{0, 1, 0, 0};
  static constexpr int kIndexBits = 12;

  struct Guess {
    void learn(std::uint8_t went) {
      if (went == target) {
        if (confidence < 3) ++confidence;
      } else if (confidence > 0) {
        --confidence;
      } else {
        target = went;
      }
    }

    std::uint16_t tag = 0;
    std::uint8_t target = 0;  // the low bits of its number
    std::int8_t confidence = 0;
  };

  std::uint64_t history_ = 0;
  std::array<std::array<Guess, 1 << kIndexBits>, kHistoryBits.size()> tables_{};
};

}  // namespace mpisim
