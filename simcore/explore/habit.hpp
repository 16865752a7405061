// How one random schedule leans. Uniform draws almost never keep one message, link or rank slow for long, or
// leave all but one or two choices natural, and that is what most races need.
//
// Most habits make up a machine with uneven delays, counted in ticks, on which the earliest option wins.
#pragma once

#include <unordered_map>

#include "simcore/base/random_bits.hpp"
#include "simcore/explore/choice_point.hpp"

namespace mpisim {

class Habit {
 public:
  // What an option would hear.
  struct News {
    RankId peer = 0;  // negative for none
    int tag = 0;
  };
  struct Moment {
    // A stall lasts until so many choices have been made, or nothing else can happen. 0 for none.
    std::uint64_t choice = 0;
    std::uint64_t tick = 0;

    auto operator<=>(const Moment&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
  };
  // An option, and when the habit would take it. The least is the best.
  struct Bid {
    Moment due;
    std::uint64_t tieBreak = 0;
    std::size_t position = 0;  // among the options
    RankId peer = 0;

    bool operator<(const Bid& other) const {
      return std::tie(due, tieBreak, position) < std::tie(other.due, other.tieBreak, other.position);
    }
  };

  Habit(std::uint64_t seed, std::uint64_t schedule, int ranks, std::uint64_t naturalChoices);

  // Whether it matters to it which rank chooses next.
  bool hasDelays() const { return hasDelays_; }
  bool mindsTags() const { return slow_ == Slow::SomeTags; }
  // Once for each choice.
  void beginChoice();
  Bid bidForReady(const Option& option, News news, std::size_t position);
  Bid bidForPromise(const Option& option, News news, std::size_t position);
  bool isDue(const Bid& bid) const { return bid.due.choice == 0 && bid.due.tick <= now_.tick; }
  // Whether it would rather count on a message that has not been sent yet.
  bool prefersPromiseTo(const Bid& bid);
  void noteTaken(const Option& option, const Bid& bid);

 private:
  enum class Order : std::uint8_t { Oldest, Newest, Random };
  enum class Slow : std::uint8_t {
    Nothing,
    OneRank,
    AllButOne,
    SomeRanks,
    EachRank,
    Slope,
    SomeLinks,
    SomeTags,
    Count
  };

  std::uint64_t draw(std::uint64_t below) { return randomBits({key_, ++draws_}) % below; }
  // The same for the whole stretch.
  std::uint64_t fixed(std::int64_t one, std::int64_t other) const {
    return randomBits({key_, -stretch_, one, other});
  }
  std::uint64_t linkOf(RankId peer, RankId rank) const {
    return static_cast<std::uint64_t>(peer) * ranks_ + rank;
  }
  // As a power of two.
  std::uint64_t slowness(News news, RankId to) const;
  // When a message that sets out now arrives, or the end of a rank's own work if it is its own peer.
  Moment afterDelay(News news, RankId to);
  Moment laterOf(Moment one, Moment other) const;
  std::uint64_t tieBreak(std::uint64_t arrival, std::size_t position);

  std::int64_t key_;
  std::int64_t draws_ = 0;
  int ranks_;
  bool hasDelays_;
  Order order_;
  Slow slow_;
  std::uint64_t scales_;    // powers of two up to the length of the natural schedule
  std::uint64_t contrast_;  // how slow the slow are
  std::uint64_t jitter_;
  std::uint64_t meanStretch_;  // choices between changes of what is slow
  std::uint64_t stallRate_;    // one delay in so many is a stall
  std::uint64_t longestStall_;
  std::uint64_t strayRate_;  // one choice in so many is uniform
  bool receivingTakesTime_;
  bool makesPromises_;
  // Ranks may go round in circles while they wait for the slow, so leaning ends after so many choices.
  std::int64_t patience_;

  std::int64_t stretch_ = 1;
  bool strays_ = false;
  Moment now_;
  std::vector<Moment> busyUntil_;                       // by rank
  std::unordered_map<std::uint64_t, Moment> arrivals_;  // of the first message on a link; at tick 0 for none
};

}  // namespace mpisim
