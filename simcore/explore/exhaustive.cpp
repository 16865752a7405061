#include "simcore/explore/exhaustive.hpp"

#include <algorithm>

namespace mpisim {
namespace {

constexpr std::size_t kMostCircles = 8;
// A circle of choices with one option each is noticed at these.
constexpr std::size_t kChoicesBetweenLooks = 4096;
// Once a schedule may deviate no more, it is only looked up now and then.
constexpr std::size_t kNaturalChoicesBetweenLooks = 8;

}  // namespace

bool Exhaustive::search(const std::function<bool()>& enough) {
  while (true) {
    const std::uint64_t sendsBefore = path_.context.sends.growth();
    const bool complete = pass(enough);
    covered_->pause();
    // Within a circle, promises were listed before all that follows the ready options had been seen.
    if (!complete || !sawCircle_ || path_.context.sends.growth() == sendsBefore) return complete;
    covered_.reset();
  }
}

bool Exhaustive::pass(const std::function<bool()>& enough) {
  depth_ = 0;
  total_ = 0;
  onPath_.clear();
  path_.begin(scope_.pollBound);
  // Which option is natural depends on the order of choices and on the ranks' numbers. Parts must agree on
  // it.
  path_.context.settings.choosesFreely = scope_.deviations == kAnyNumber && scope_.parts == 1;
  if (!covered_) covered_.emplace(path_.context, scope_.deviations == kAnyNumber);
  covered_->resume();
  std::optional<Result> result =
      enter({0, scope_.parts}, scope_.deviations, true, path_.context.runner.steps());
  for (std::uint32_t turns = 1; depth_ > 0; ++turns) {
    Frame& frame = frames_[depth_ - 1];
    if (result) {
      if (!forks_)
        forks_ = std::count_if(frames_.begin(), frames_.begin() + depth_,
                               [](const Frame& each) { return each.ready > 1; });
      frame.result.schedules = addSchedules(frame.result.schedules, result->schedules);
      frame.result.steps = std::max(frame.result.steps, result->steps);
      frame.result.rejoinsAt = std::min(frame.result.rejoinsAt, result->rejoinsAt);
      frame.result.whole = frame.result.whole && result->whole;
      const bool sawAllSends = result->whole || scope_.deviations != kAnyNumber;
      if (frame.next <= frame.ready && sawAllSends &&
          (!frame.marked || frame.mark.state.common.promises.empty()))
        frame.trusted = true;
    }
    if (path_.mustStop() || enough()) return false;
    if (turns % 4096 == 0) path_.heartbeat->schedules = schedules();
    result = descend(frame);
  }
  total_ = result ? result->schedules : 0;
  return !path_.mustStop();
}

// Goes on to the next choice and opens a frame for it, unless the result is known at once.
std::optional<Exhaustive::Result> Exhaustive::enter(Parts parts, int deviations, bool trusted,
                                                    std::uint64_t stepsBefore) {
  SearchContext& context = path_.context;
  Execution& execution = path_.execution();
  context.settings.trustsSendRecord = trusted;
  const Execution::Halt halt = path_.proceed();
  const auto steps = [&] { return context.runner.steps() - stepsBefore + context.longestPollRun; };
  const bool ends = halt == Execution::Halt::Finished || halt == Execution::Halt::Stuck;
  const std::uint64_t here = ends && owns({parts.first, 1}) ? 1 : 0;
  if ((halt != Execution::Halt::Choice && halt != Execution::Halt::Stuck) || path_.mustStop())
    return Result{here, steps()};

  if (depth_ == frames_.size()) frames_.emplace_back();
  Frame& frame = frames_[depth_];
  frame.point = execution.choice();
  frame.stepsHere = steps();
  frame.deviations = deviations;
  frame.parts = parts;
  frame.options.clear();
  frame.marked = frame.named = isWorthSaving(frame);
  if (frame.named) {
    frame.ticket.state = execution.fingerprint();
    if (onPath_.contains(frame.ticket.state) && !execution.now.fair && deviations == kAnyNumber) {
      // Only a circle in which every rank had its turn shows that there is nothing further.
      execution.now.fair = true;
      return enter(parts, deviations, trusted, stepsBefore);
    }
    if (std::optional<Result> known = lookUp(frame)) {
      known->steps += frame.stepsHere;
      return known;
    }
    onPath_.emplace(frame.ticket.state, depth_);
  }
  if (frame.options.empty()) execution.addReadyOptions(frame.point, frame.options);
  if (frame.marked) execution.mark(frame.mark);
  ++depth_;
  frame.ready = frame.options.size();
  frame.next = 0;
  frame.hasPromises = false;
  frame.trusted = trusted && !execution.now.promises.empty();
  frame.current = true;
  frame.result = {here, context.longestPollRun, kNone, parts.count == 1};
  return std::nullopt;
}

bool Exhaustive::isWorthSaving(Frame& frame) {
  Execution& execution = path_.execution();
  if (frame.deviations == 0) return depth_ % kNaturalChoicesBetweenLooks == 0;
  if (frame.point.kind != ChoicePoint::Kind::Receive || frame.parts.count > 1 || execution.now.fair ||
      !execution.now.promises.empty() || !path_.context.traits.cancelledSites.empty() ||
      (depth_ + 1) % kChoicesBetweenLooks == 0) {
    return true;
  }
  frame.pattern = execution.now.world.request(frame.point.rank, frame.point.id).envelope;
  return hasRivals(frame);
}

bool Exhaustive::hasRivals(const Frame& frame) const {
  return frame.deviations != 0 && path_.context.sends.sendersTo(frame.point.rank, frame.pattern).size() > 1;
}

std::optional<Exhaustive::Result> Exhaustive::lookUp(Frame& frame) {
  Execution& execution = path_.execution();
  Fingerprint rest;
  if (frame.deviations != kAnyNumber) rest = execution.arrivalOrder().add(frame.deviations);
  frame.ticket.state.include(rest);
  if (const auto earlier = onPath_.find(frame.ticket.state); earlier != onPath_.end()) {
    sawCircle_ = true;
    if (scope_.deviations == kAnyNumber) path_.noteDiscovery();
    if (circles.size() < kMostCircles && execution.now.promises.empty()) circles.push_back(path_.schedule());
    return Result{.rejoinsAt = earlier->second};
  }
  if (frame.parts.count > 1) return std::nullopt;
  const std::optional<Covered> known = covered_->find(execution, rest, frame.ticket);
  if (!known) return std::nullopt;
  return Result{known->schedules, known->steps, known->rejoins ? 0 : kNone};
}

std::optional<Exhaustive::Result> Exhaustive::descend(Frame& frame) {
  if (frame.deviations == 0 && frame.next == std::min<std::size_t>(frame.ready, 1)) return leave();
  if (frame.next == frame.options.size() && !std::exchange(frame.hasPromises, true)) listPromises(frame);
  if (frame.next == frame.options.size()) return leave();

  const std::size_t index = frame.next++;
  const Parts parts = partsOf(frame, index);
  if (!owns(parts)) return Result{.whole = false};
  if (index == 1) {
    sitesReturnedTo_.insert(frame.options[index].origin.site);
    ranksReturnedTo_.insert(frame.point.rank);
  }
  if (!std::exchange(frame.current, false)) path_.returnTo(frame.mark, depth_ - 1);
  const std::uint64_t stepsBefore = path_.context.runner.steps();
  take(frame, index);
  const bool deviates = frame.deviations != kAnyNumber && (index > 0 || frame.ready == 0);
  return enter(parts, frame.deviations - (deviates ? 1 : 0), frame.trusted, stepsBefore);
}

void Exhaustive::take(const Frame& frame, std::size_t option) {
  path_.take(frame.options[option], frame.ready > 0 ? frame.options.data() : nullptr);
}

void Exhaustive::listPromises(Frame& frame) {
  if (!frame.marked) {
    if (!hasRivals(frame)) return;
    retrace();
    if (path_.mustStop()) return;
  } else if (!frame.current) {
    path_.returnTo(frame.mark, depth_ - 1);
  }
  frame.current = true;
  path_.context.settings.trustsSendRecord = frame.trusted;
  path_.execution().addPromises(frame.point, frame.options);
}

// Goes again from the last mark to the innermost frame, and marks all on the way that will need it.
void Exhaustive::retrace() {
  std::size_t next = depth_;
  while (next > 0 && !frames_[next - 1].marked) --next;
  if (next == 0) {
    path_.restart();
  } else {
    path_.returnTo(frames_[next - 1].mark, next - 1);
  }
  path_.context.settings.trustsSendRecord = false;
  for (; next < depth_; ++next) {
    if (next > 0) take(frames_[next - 1], frames_[next - 1].next - 1);
    path_.proceed();
    if (path_.mustStop()) return;
    Frame& frame = frames_[next];
    frame.marked = hasRivals(frame);
    if (!frame.marked) continue;
    path_.execution().fingerprint();
    path_.execution().mark(frame.mark);
  }
}

Exhaustive::Result Exhaustive::leave() {
  const Frame& frame = frames_[--depth_];
  Result result = frame.result;
  if (result.rejoinsAt >= depth_) result.rejoinsAt = kNone;
  if (frame.named) onPath_.erase(frame.ticket.state);
  if (frame.named && result.whole) {
    constexpr std::uint64_t kMostSteps = 1U << 30U;
    covered_->add(frame.ticket,
                  {result.schedules, static_cast<std::uint32_t>(std::min(result.steps, kMostSteps)),
                   result.rejoinsAt != kNone});
  }
  result.steps += frame.stepsHere;
  return result;
}

// Ready options share out the frame's parts. Promises, which differ from part to part, go by their pick.
Exhaustive::Parts Exhaustive::partsOf(const Frame& frame, std::size_t option) const {
  const Parts all = frame.parts;
  if (all.count == 1) return all;
  const Option& chosen = frame.options[option];
  const auto one = [&](std::size_t number) {
    return Parts{all.first + static_cast<std::uint32_t>(number % all.count), 1};
  };
  const std::size_t byPick = depth_ + static_cast<std::uint32_t>(chosen.pick) + chosen.poll;
  if (option >= frame.ready) return one(byPick);
  // All parts go along the natural schedule, and each takes some of the ways off it.
  if (scope_.deviations != kAnyNumber) return option == 0 ? all : one(byPick);
  if (frame.ready >= all.count) return one(option);
  const auto first = static_cast<std::uint32_t>(option * all.count / frame.ready);
  return {all.first + first, static_cast<std::uint32_t>((option + 1) * all.count / frame.ready - first)};
}

std::uint64_t Exhaustive::schedules() const {
  std::uint64_t sum = total_;
  for (std::size_t i = 0; i < depth_; ++i) sum = addSchedules(sum, frames_[i].result.schedules);
  return sum;
}

Headway Exhaustive::headway() const {
  Headway headway{.schedules = schedules(), .peersMerge = covered_ && covered_->peersMerge()};
  double share = 1;
  std::size_t untouched = 0;
  bool onFirstPath = true;
  for (std::size_t i = 0; i < depth_ && frames_[i].next > 0; ++i) {
    const Frame& frame = frames_[i];
    share /= static_cast<double>(frame.options.size());
    headway.shareOfTree += share * static_cast<double>(frame.next - 1);
    onFirstPath = onFirstPath && frame.next == 1;
    if (!onFirstPath || frame.ready < 2) continue;
    ++untouched;
    if (!sitesReturnedTo_.contains(frame.options.front().origin.site)) continue;
    const bool isElsewhere = ranksReturnedTo_.size() == 1 && !ranksReturnedTo_.contains(frame.point.rank);
    ++(isElsewhere ? headway.forksElsewhere : headway.forksAhead);
  }
  headway.forksBehind = forks_ ? *forks_ - std::min(untouched, *forks_) : 0;
  return headway;
}

}  // namespace mpisim
