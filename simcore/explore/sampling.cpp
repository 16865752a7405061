#include "simcore/explore/sampling.hpp"

#include <algorithm>

#include "simcore/explore/habit.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostPromisesTried = 3;

class RandomWalk {
 public:
  RandomWalk(SearchPath& path, std::uint64_t effortAtEnd)
      : path_(path), execution_(path.execution()), effortAtEnd_(effortAtEnd) {}

  // From a state with a choice. True if the schedule came to an end.
  bool walk(Habit& habit) {
    while (!path_.mustStop() && path_.context.runner.effort() < effortAtEnd_) {
      Execution::Halt halt = choose(habit);
      while (halt == Execution::Halt::Impossible && !fallbacks_.empty()) halt = fallBack();
      if (halt != Execution::Halt::Choice)
        return halt == Execution::Halt::Finished || halt == Execution::Halt::Stuck;
    }
    return false;
  }

 private:
  using Liked = std::pair<std::uint64_t, std::size_t>;  // and its position among the options

  RankId peerOf(const Option& option) const {
    if (option.key.kind != ChoiceKind::Request || option.pick < 0) return option.pick;
    const RankPosition& position = execution_.now.ranks[option.point.rank];
    const Block& block = position.polls && execution_.now.polling(option.point.rank)
                             ? *position.polls->polls[option.poll]
                             : position.block();
    const RequestRecord& request =
        execution_.now.world.request(option.point.rank, block.requests[option.pick]);
    const RankId sender = senderOf(execution_.now.world, request);
    return sender != kAnySource ? sender : request.envelope.source;
  }

  // The best first.
  void rate(Habit& habit, std::size_t first, std::vector<Liked>& liked) {
    liked.clear();
    for (std::size_t i = first; i < options_.size(); ++i)
      liked.emplace_back(habit.likingFor(options_[i], peerOf(options_[i]), i == 0, i + 1 == options_.size()),
                         i);
    std::ranges::sort(liked, std::greater());
  }

  Execution::Halt choose(Habit& habit) {
    const bool isFree = execution_.now.promises.empty();
    if (isFree) fallbacks_.clear();
    habit.beginChoice();
    options_.clear();
    const ChoicePoint point = execution_.choice();
    execution_.addReadyOptions(point, options_);
    const std::size_t ready = options_.size();
    rate(habit, 0, ready_);
    const Option* natural = ready > 0 ? options_.data() : nullptr;
    if (ready > 0 && (!isFree || !habit.prefersToWait(ready_.front().first)))
      return take(options_[ready_.front().second], natural);

    execution_.addPromises(point, options_);
    natural = ready > 0 ? options_.data() : nullptr;
    rate(habit, ready, promised_);
    if (promised_.empty())
      return ready > 0 ? take(options_[ready_.front().second], natural) : Execution::Halt::Impossible;
    if (!isFree || ready == 0) return take(options_[promised_.front().second], natural);

    // A promise may prove impossible, and then the schedule goes on from here.
    execution_.fingerprint();
    execution_.mark(mark_);
    depth_ = path_.depth();
    natural_ = *natural;
    fallbacks_.push_back(options_[ready_.front().second]);
    for (std::size_t i = std::min(promised_.size(), kMostPromisesTried); i-- > 1;)
      fallbacks_.push_back(options_[promised_[i].second]);
    return take(options_[promised_.front().second], natural);
  }

  Execution::Halt fallBack() {
    path_.returnTo(mark_, depth_);
    const Option option = fallbacks_.back();
    fallbacks_.pop_back();
    return take(option, &natural_);
  }

  Execution::Halt take(const Option& option, const Option* natural) {
    path_.take(option, natural);
    return path_.proceed();
  }

  SearchPath& path_;
  Execution& execution_;
  std::uint64_t effortAtEnd_;
  std::vector<Option> options_;
  std::vector<Liked> ready_;
  std::vector<Liked> promised_;
  // Of the last choice that was made with no promise outstanding.
  Execution::Mark mark_;
  std::size_t depth_ = 0;
  Option natural_;
  std::vector<Option> fallbacks_;  // the last first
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
