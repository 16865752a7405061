#include "simcore/explore/sampling.hpp"

#include <algorithm>

#include "simcore/explore/habit.hpp"
#include "simcore/rules/polls.hpp"

namespace mpisim {
namespace {

constexpr std::ptrdiff_t kMostPromisesTried = 3;
constexpr int kMostRanksAsked = 64;
// What it costs to look for a rank's choice, and to weigh its options.
constexpr std::uint64_t kLooksPerEffort = 32;
constexpr std::uint64_t kLooksPerChoice = 8;

class RandomWalk {
 public:
  RandomWalk(SearchPath& path, std::uint64_t effortAtEnd)
      : path_(path), execution_(path.execution()), effortAtEnd_(effortAtEnd) {}

  // From a state with a choice. True if the schedule came to an end.
  bool walk(Habit& habit) {
    isReordered_ = false;
    while (!path_.mustStop() && path_.context.runner.effort() < effortAtEnd_) {
      Execution::Halt halt = choose(habit);
      while (halt == Execution::Halt::Impossible && !fallbacks_.empty()) halt = fallBack(habit);
      if (halt != Execution::Halt::Choice)
        return halt == Execution::Halt::Finished || halt == Execution::Halt::Stuck;
    }
    return false;
  }

 private:
  struct Pick {
    Option option;
    Habit::Bid bid;
  };

  const Block& blockOf(const Option& option) const {
    const RankPosition& position = execution_.now.ranks[option.point.rank];
    return position.polls && execution_.now.polling(option.point.rank) ? *position.polls->polls[option.poll]
                                                                       : position.block();
  }

  Habit::News newsOf(const Option& option, const Habit& habit) const {
    const World& world = execution_.now.world;
    const auto [kind, rank, id] = option.point;
    if (option.pick < 0) return {option.pick};
    if (option.key.kind == ChoiceKind::Request) {
      const RequestRecord& request = world.request(rank, blockOf(option).requests[option.pick]);
      const RankId sender = senderOf(world, request);
      return {sender != kAnySource ? sender : request.envelope.source, request.envelope.tag};
    }
    if (option.key.kind != ChoiceKind::Source || !habit.mindsTags()) return {option.pick};
    const Envelope pattern = kind == ChoicePoint::Kind::Receive ? world.request(rank, id).envelope
                                                                : envelopeOf(blockOf(option).pattern);
    const MessageId message = world.unreceived(rank).first(pattern.from(option.pick));
    return {option.pick, message != kNone ? world.message(message).envelope().tag : pattern.tag};
  }

  // The best of the point's ready options, which are left in `options_`.
  std::optional<Pick> bestReadyAt(const ChoicePoint& point, Habit& habit) {
    options_.clear();
    execution_.addReadyOptions(point, options_);
    std::optional<Habit::Bid> best;
    for (std::size_t i = 0; i < options_.size(); ++i) {
      const Habit::Bid bid = habit.bidForReady(options_[i], newsOf(options_[i], habit), i);
      if (!best || bid < *best) best = bid;
    }
    if (!best) return std::nullopt;
    return Pick{options_[best->position], *best};
  }

  // While other ranks make their choices, what is slow falls behind at no risk of an impossible promise.
  std::optional<Pick> bestReadyOfAnyRank(Habit& habit) {
    const int ranks = path_.job.ranks;
    std::optional<Pick> best;
    for (int i = 0; i < std::min(ranks, kMostRanksAsked) && !(best && habit.isDue(best->bid)); ++i) {
      const std::optional<ChoicePoint> point = execution_.choiceOf((nextRank_ + i) % ranks);
      looks_ += point ? kLooksPerChoice : 1;
      const std::optional<Pick> pick = point ? bestReadyAt(*point, habit) : std::nullopt;
      if (pick && (!best || pick->bid < best->bid)) best = pick;
    }
    path_.context.runner.charge(looks_ / kLooksPerEffort);
    looks_ %= kLooksPerEffort;
    return best;
  }

  // The best last.
  void listPromisesAt(const ChoicePoint& point, Habit& habit) {
    options_.clear();
    execution_.addPromises(point, options_);
    promises_.clear();
    for (std::size_t i = 0; i < options_.size(); ++i)
      promises_.push_back({options_[i], habit.bidForPromise(options_[i], newsOf(options_[i], habit), i)});
    std::ranges::sort(promises_, [](const Pick& one, const Pick& other) { return other.bid < one.bid; });
  }

  Execution::Halt choose(Habit& habit) {
    const bool isFree = execution_.now.promises.empty();
    if (isFree) fallbacks_.clear();
    habit.beginChoice();
    // Uses of shared files that are no choice happen in the order in which ranks get to them.
    const bool reorders = isFree && habit.hasDelays() && path_.context.traits.files.shared() == 0;
    std::optional<Pick> ready = reorders ? bestReadyOfAnyRank(habit) : std::nullopt;
    isReordered_ = isReordered_ || ready;
    if (!ready) ready = bestReadyAt(execution_.choice(), habit);
    natural_ = ready && !isReordered_ ? std::optional(options_.front()) : std::nullopt;
    if (ready && (!isFree || !habit.prefersPromiseTo(ready->bid))) return take(*ready, habit);

    listPromisesAt(ready ? ready->option.point : execution_.choice(), habit);
    if (promises_.empty()) return ready ? take(*ready, habit) : Execution::Halt::Impossible;
    if (!ready) return take(promises_.back(), habit);

    // A promise may prove impossible, and then the schedule goes on from here.
    execution_.fingerprint();
    execution_.mark(mark_);
    depth_ = path_.depth();
    naturalAtMark_ = natural_;
    fallbacks_.push_back(*ready);
    fallbacks_.insert(fallbacks_.end(), promises_.end() - std::min(std::ssize(promises_), kMostPromisesTried),
                      promises_.end());
    return takeFallback(habit);
  }

  Execution::Halt fallBack(Habit& habit) {
    path_.returnTo(mark_, depth_);
    natural_ = naturalAtMark_;
    return takeFallback(habit);
  }

  Execution::Halt takeFallback(Habit& habit) {
    const Pick pick = fallbacks_.back();
    fallbacks_.pop_back();
    return take(pick, habit);
  }

  Execution::Halt take(const Pick& pick, Habit& habit) {
    habit.noteTaken(pick.option, pick.bid);
    nextRank_ = pick.option.point.rank + 1;
    path_.take(pick.option, natural_ ? &*natural_ : nullptr);
    return path_.proceed();
  }

  SearchPath& path_;
  Execution& execution_;
  std::uint64_t effortAtEnd_;
  std::vector<Option> options_;
  std::vector<Pick> promises_;
  RankId nextRank_ = 0;
  std::uint64_t looks_ = 0;  // not charged yet
  // A replay makes the choices in its own order, where other options are natural, so it must be told of all.
  bool isReordered_ = false;
  std::optional<Option> natural_;
  // Of the last choice that was made with no promise outstanding.
  Execution::Mark mark_;
  std::size_t depth_ = 0;
  std::optional<Option> naturalAtMark_;
  std::vector<Pick> fallbacks_;  // the last first
};

}  // namespace

std::uint64_t tryAtRandom(SearchPath& path, std::uint64_t seed, std::uint64_t effort,
                          std::uint64_t naturalChoices) {
  const StepRunner& runner = path.context.runner;
  const std::uint64_t effortAtStart = runner.effort();
  path.begin(kFirstPollBound);
  path.context.settings.savesSteps = false;
  const Execution::Halt halt = path.proceed();
  if (halt != Execution::Halt::Choice || path.mustStop()) return 0;
  Execution::Mark start;
  path.execution().fingerprint();
  path.execution().mark(start);
  // A schedule that has begun may take a while longer.
  RandomWalk walk(path, effortAtStart + 3 * effort);
  std::uint64_t ends = 0;
  for (std::uint64_t schedule = seed; !path.mustStop() && runner.effort() < effortAtStart + effort;
       ++schedule) {
    path.returnTo(start, 0);
    Habit habit(seed, schedule, path.job.ranks, naturalChoices);
    ends += walk.walk(habit) ? 1 : 0;
    path.heartbeat->schedules = path.heartbeat->schedules + 1;
  }
  return ends;
}

}  // namespace mpisim
