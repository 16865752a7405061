#include <algorithm>

#include "simcore/base/engine_scope.hpp"
#include "simcore/diagnosis/debugger.hpp"
#include "simcore/rules/poll_budget.hpp"
#include "simcore/timing/timed_run.hpp"

namespace mpisim {
namespace {

constexpr Seconds kPollCost = 200e-9;

constexpr std::uint64_t kFirstSample = 64;  // misses
constexpr int kSalt = 100;

}  // namespace

[[gnu::always_inline]] inline void TimedRun::suspendAs(State state) {
  actors_[mpisim_current_rank].state = state;
  host_.suspend();
  while (showingFault_) {
    mpisim_fault();
    host_.suspend();
  }
}

void TimedRun::wake(RankId rank) {
  Actor& actor = actors_[rank];
  actor.state = State::Running;
  if (actor.clock < events_.now()) {
    outcome_.summary.waiting += events_.now() - actor.clock;
    actor.clock = events_.now();
  }
  woken_.push_back(rank);
}

void TimedRun::catchUp() {
  const Actor& actor = actors_[mpisim_current_rank];
  const bool mustStop = actor.clock > deadline_ || surroundings_.heartbeat.interrupted;
  if (!othersCanRun_ && actor.clock < events_.nextTime() && !mustStop) return;
  events_.schedule(actor.clock,
                   callback(actor.streak ? Event::WakePoller : Event::Wake, mpisim_current_rank));
  suspendAs(State::CatchingUp);
}

// For calls that the port does not count as blocking.
void TimedRun::catchUpKeepingAnswer() {
  Answer kept = std::move(answer_);
  answer_ = {};
  catchUp();
  answer_ = std::move(kept);
}

[[gnu::noinline]] void TimedRun::serve() {
  const RankId rank = mpisim_current_rank;
  actors_[rank].hasServiceMessage = false;
  for (auto next = serviceMessages_.lower_bound(rank); next != serviceMessages_.end() && next->first == rank;
       next = serviceMessages_.lower_bound(rank)) {
    const RequestId id = next->second;
    serviceMessages_.erase(next);
    beginOperation({});
    if (tracer_) tracer_.collected(actors_[rank].clock, world_, rank, id);
    Answer message;
    world_.collect(rank, id, 0, message);
    const RankScope asRank;
    port::shimHooks.serve(message.completions.front());
  }
}

[[gnu::always_inline]] inline bool TimedRun::satisfied(RankId rank) {
  Actor& actor = actors_[rank];
  const auto complete = [&](RequestId id) { return world_.request(rank, id).complete; };
  if (actor.mode != WaitFor::All) return std::any_of(actor.awaited.begin(), actor.awaited.end(), complete);
  while (actor.cursor < actor.awaited.size() && complete(actor.awaited[actor.cursor])) ++actor.cursor;
  return actor.cursor == actor.awaited.size();
}

[[gnu::always_inline]] inline void TimedRun::block(WaitFor mode, std::span<const RequestId> requests) {
  const RankId rank = mpisim_current_rank;
  Actor& actor = actors_[rank];
  if (actor.hasServiceMessage) serve();
  if (requests.size() == 1 && world_.request(rank, requests.front()).complete) return;
  actor.mode = mode;
  actor.cursor = 0;
  actor.awaited.clear();
  for (const RequestId id : requests) actor.awaited.push_back(id);
  while (!satisfied(rank)) {
    // A mark that stays from an earlier wait only wakes the rank to look again.
    if (mode != WaitFor::All) {
      for (const RequestId id : requests) world_.request(rank, id).marked = true;
    }
    suspendAs(State::Blocked);
    if (actor.hasServiceMessage) serve();
  }
}

int TimedRun::pickComplete(std::span<const RequestId> requests, std::uint32_t operation) const {
  const RankId rank = mpisim_current_rank;
  const std::size_t start =
      job_.seed == 0 || requests.empty() ? 0 : luck(rank, operation, kSalt) % requests.size();
  for (std::size_t i = start; i < start + requests.size(); ++i) {
    const std::size_t position = i < requests.size() ? i : i - requests.size();
    if (world_.request(rank, requests[position]).complete) return static_cast<int>(position);
  }
  return kMiss;
}

[[gnu::always_inline]] inline void TimedRun::collect(WaitFor mode, std::span<const RequestId> requests,
                                                     int pick) {
  const RankId rank = mpisim_current_rank;
  answer_.clear();
  const std::size_t end = mode == WaitFor::Any ? pick + 1 : requests.size();
  for (std::size_t position = mode == WaitFor::Any ? pick : 0; position < end; ++position) {
    if (!world_.request(rank, requests[position]).complete) continue;
    if (tracer_) tracer_.collected(actors_[rank].clock, world_, rank, requests[position]);
    world_.collect(rank, requests[position], position, answer_);
  }
}

[[gnu::always_inline]] inline void TimedRun::await(WaitFor mode, std::span<const RequestId> requests,
                                                   const Origin& origin) {
  const RankId rank = mpisim_current_rank;
  Actor& actor = actors_[rank];
  actor.origin = origin;
  const std::uint32_t operation = world_.operations(rank);
  if (tracer_) tracer_.mark(TraceKind::Block, actor.clock, world_, rank, origin);
  if (mode != WaitFor::All || actor.inFlight > kMostInFlight) catchUp();
  int pick = 0;
  if (mode == WaitFor::All) {
    block(mode, requests);
    for (std::size_t i = 0; i < requests.size() && audit_.recording(); ++i) {
      audit_.waited(world_, rank, world_.request(rank, requests[i]));
    }
  } else {
    const Decision* decision = scripted(rank, operation, origin);
    if (decision != nullptr && static_cast<std::size_t>(decision->pick) >= requests.size()) {
      refuse(script_.misfit(*decision, "now it has fewer requests"), origin);
    }
    block(mode, decision != nullptr ? requests.subspan(decision->pick, 1) : requests);
    pick = decision != nullptr ? decision->pick : pickComplete(requests, operation);
    record(rank, operation, ChoiceKind::Request, origin, pick);
  }
  collect(mode, requests, pick);
  if (tracer_) tracer_.mark(TraceKind::Resume, actor.clock, world_, rank, origin);
}

// The commonest wait by far, for when nobody is looking on.
[[gnu::flatten]] std::span<const Completion> TimedRun::awaitOne(RequestId id, const Origin& origin) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  Actor& actor = beginOperation(origin);
  world_.nextOperation(rank);
  actor.origin = origin;
  actor.only = id;
  while (!world_.request(rank, id).complete) {
    suspendAs(State::Blocked);
    if (actor.hasServiceMessage) serve();
  }
  actor.only = kNone;
  answer_.clear();
  world_.collect(rank, id, 0, answer_);
  return {answer_.completions.data(), 1};
}

std::span<const Completion> TimedRun::wait(WaitFor mode, std::span<const RequestId> requests, bool poll,
                                           const Origin& origin) {
  if (requests.size() == 1 && mode == WaitFor::All && !poll && isUnobserved())
    return awaitOne(requests.front(), origin);
  return waitInFull(mode, requests, poll, origin);
}

[[gnu::noinline]] std::span<const Completion> TimedRun::waitInFull(WaitFor mode,
                                                                   std::span<const RequestId> requests,
                                                                   bool poll, const Origin& origin) {
  if (poll) {
    if (tryTest(mode, requests, origin)) return answer_.completions;
    sampleIfAsked();
    return {};
  }
  const EngineScope engine;
  if (mode == WaitFor::Finished) {
    account();
    catchUp();
    collect(mode, requests, 0);
  } else {
    beginOperation(origin);
    world_.nextOperation(mpisim_current_rank);
    await(mode, requests, origin);
  }
  return answer_.completions;
}

const Completion* TimedRun::probe(const Receive& pattern, bool poll, bool take) {
  if (poll) {
    if (tryProbe(pattern, take)) return answer_.completions.data();
    sampleIfAsked();
    return nullptr;
  }
  const EngineScope engine;
  beginOperation(pattern.origin);
  world_.nextOperation(mpisim_current_rank);
  Receive operation = pattern;
  operation.request = kProbe;
  post(operation, take ? RequestKind::Receive : RequestKind::Peek);
  await(WaitFor::All, {&operation.request, 1}, pattern.origin);
  return answer_.completions.data();
}

TimedRun::Streak& TimedRun::beginPoll(const Origin& origin) {
  Actor& actor = account();
  catchUp();
  if (actor.hasServiceMessage) serve();
  if (!actor.streak) {
    actor.streak = std::make_unique<Streak>();
    actor.streak->operation = world_.nextOperation(mpisim_current_rank);
    actor.streak->standing = {.mode = WaitFor::Any, .polling = true};
    ++pollers_;
  }
  actor.streak->standing.origin = origin;
  return *actor.streak;
}

[[gnu::noinline]] bool TimedRun::tryTest(WaitFor mode, std::span<const RequestId> requests,
                                         const Origin& origin) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  Streak& streak = beginPoll(origin);
  const auto complete = [&](RequestId id) { return world_.request(rank, id).complete; };
  int pick = mode != WaitFor::All ? pickComplete(requests, streak.operation)
             : std::all_of(requests.begin(), requests.end(), complete) ? 0
                                                                       : kMiss;
  if (const Decision* decision = script_.empty() ? nullptr : script_.find(rank, streak.operation)) {
    const bool due =
        Script::fits(*decision, origin.call()) && static_cast<std::size_t>(decision->pick) < requests.size();
    pick = due && complete(requests[decision->pick]) ? decision->pick : kMiss;
  }
  if (pick == kMiss || (unlucky(streak) && world_.request(rank, requests[pick]).kind != RequestKind::Local)) {
    for (std::size_t i = 0; i < requests.size() && streak.misses < kFirstSample; ++i) {
      addOnce(streak.standing.requests, requests[i]);
    }
    miss();
    return false;
  }
  if (mode != WaitFor::All) record(rank, streak.operation, ChoiceKind::Request, origin, pick);
  const Actor& actor = beginOperation(origin);
  if (tracer_) tracer_.mark(TraceKind::Block, actor.clock, world_, rank, origin);
  collect(mode, requests, pick);
  if (tracer_) tracer_.mark(TraceKind::Resume, actor.clock, world_, rank, origin);
  return true;
}

[[gnu::noinline]] bool TimedRun::tryProbe(const Receive& pattern, bool take) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  Streak& streak = beginPoll(pattern.origin);
  const Envelope envelope{pattern.context, pattern.source, pattern.tag};
  const Decision* decision = script_.empty() ? nullptr : script_.find(rank, streak.operation);
  const bool due =
      decision == nullptr || (Script::fits(*decision, pattern.origin.call()) && pattern.source == kAnySource);
  if (!due ||
      world_.available(rank, kNone, envelope, decision != nullptr ? decision->pick : pattern.source) ==
          kNone ||
      unlucky(streak)) {
    if (streak.misses < kFirstSample) addOnce(streak.standing.probes, envelope);
    miss();
    return false;
  }
  beginOperation(pattern.origin);
  Receive operation = pattern;
  operation.request = kProbe;
  post(operation, take ? RequestKind::Receive : RequestKind::Peek);
  await(WaitFor::All, {&operation.request, 1}, pattern.origin);
  return true;
}

// With a seed, the first polls may miss what is there.
bool TimedRun::unlucky(const Streak& streak) const {
  return job_.seed != 0 && streak.misses < luck(mpisim_current_rank, streak.operation, kSalt + 1) % 3;
}

void TimedRun::miss() {
  Actor& actor = actors_[mpisim_current_rank];
  Streak& streak = *actor.streak;
  ++streak.misses;
  if (events_.size() > idleEvents_ || streak.activitySeen != activity_)
    streak.quietMisses = streak.quietWork = 0;
  streak.activitySeen = activity_;
  ++streak.quietMisses;

  // When nothing else can happen, a loop that watches the clock is hurried towards its timeout.
  const double hurry =
      streak.readsClock ? std::clamp(static_cast<double>(streak.quietMisses) / 1000, 1.0, 5000.0) : 1;
  actor.clock += kPollCost * hurry;
  outcome_.summary.waiting += kPollCost * hurry;

  if (streak.quietMisses > kFirstSample &&
      PollBudget(job_.spinLimit, pollers_).spent(streak.quietMisses, streak.quietWork)) {
    streak.standing.gaveUpAfter = streak.misses;
    suspendAs(State::Parked);
    return;
  }
  const Address site = streak.standing.origin.site;
  if (streak.misses >= kFirstSample && (streak.misses & (streak.misses - 1)) == 0 && !streak.readsClock &&
      streak.misses * 256 >= host_.stateSize(mpisim_current_rank)) {
    streak.sampledSite = site;
    streak.samplesLeft = 6;
    streak.sample.reset();
  }
  if (streak.samplesLeft > 0 && site == streak.sampledSite) actor.state = State::Sampling;
}

// Kept apart, so that no frame with the engine's own changing values is part of the sample.
void TimedRun::sampleIfAsked() {
  if (actors_[mpisim_current_rank].state != State::Sampling) return;
  host_.suspend();
  if (showingFault_) mpisim_fault();
}

// Something has reached a polling rank, so what its loop did before proves nothing.
[[gnu::noinline]] void TimedRun::disturb(RankId rank) {
  actors_[rank].streak->sample.reset();
  if (actors_[rank].state == State::Parked) wake(rank);
}

// A rank whose state repeats will poll in the same way until something changes, so it need not run.
void TimedRun::compareSample(RankId rank) {
  Actor& actor = actors_[rank];
  Streak& streak = *actor.streak;
  const Fingerprint print = host_.save(rank, nullptr)->fingerprint;
  const bool repeats = streak.sample == print && !streak.readsClock;
  if (!streak.sample) streak.sample = print;
  --streak.samplesLeft;
  actor.state =
      repeats && (!streak.hasEffects || streak.quietMisses >= kFirstSample) ? State::Parked : State::Running;
}

}  // namespace mpisim
