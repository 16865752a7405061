// When the waits and polls of a timed run end, and with what.
#include "simcore/rules/polls.hpp"
#include "simcore/timing/timed_engine.hpp"

namespace mpisim {

// A copy that lasts until the rank's next wait.
std::span<const RequestId> TimedEngine::keep(RankId rank, std::span<const RequestId> requests) {
  Asker& asker = askers_[rank];
  if (requests.size() == 1) return {&(asker.only = requests.front()), 1};
  asker.listed.assign(requests.begin(), requests.end());
  return asker.listed;
}

// For a wait that has just begun, and is no poll.
Replied TimedEngine::block(RankId rank) {
  const Waiting& waiting = run_.world.waiting(rank);
  rules_.trace(TraceKind::Block, rank, waiting.origin);
  const bool dependsOnTime = waiting.mode != WaitFor::All || scheduler.floodsNetwork(rank);
  if (run_.timeline.state(rank) == Timeline::State::Dead) return Replied::OnceResumed;
  return Replied{(!dependsOnTime || caughtUp(rank)) && endWait(rank)};
}

[[gnu::flatten]] Replied TimedEngine::wait(const Await& awaited) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  rules_.beginWait(rank, {awaited.mode, awaited.poll, awaited.origin, keep(rank, awaited.requests)});
  if (awaited.poll || awaited.mode == WaitFor::Finished) {
    askers_[rank].probes = false;
    charge();
    return Replied{caughtUp(rank) && endWait(rank)};
  }
  beginOperation(awaited.origin);
  askers_[rank].operation = run_.world.nextOperation(rank);
  return block(rank);
}

[[gnu::flatten]] Replied TimedEngine::sendAndWait(const Send& operation, Bytes data, bool lend) {
  const RankId rank = mpisim_current_rank;
  const bool overAtOnce = operation.mode == SendMode::Standard && !run_.choices.seeded() &&
                          !scheduler.awaitsReceive(operation, data.size());
  const bool observed = rules_.tracer || run_.audit.recording() || rules_.hasServiceMessage(rank);
  if (!overAtOnce || observed || scheduler.floodsNetwork(rank))
    return sendAndWaitInFull(operation, data, lend);
  const EngineScope engine;
  post(operation, data, false, false);
  run_.world.nextOperation(rank);
  return Replied::Now;
}

[[gnu::noinline]] Replied TimedEngine::sendAndWaitInFull(const Send& operation, Bytes data, bool lend) {
  return Engine::sendAndWait(operation, data, lend);
}

[[gnu::flatten]] Replied TimedEngine::receiveAndWait(const Receive& operation) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  beginOperation(operation.origin);
  rules_.receive(rank, operation.request, operation);
  run_.world.nextOperation(rank);
  rules_.beginWait(rank, {.origin = operation.origin, .requests = keep(rank, {&operation.request, 1})});
  return block(rank);
}

Replied TimedEngine::probe(const Probe& probe) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  if (!probe.poll) {
    beginOperation(probe.pattern.origin);
    run_.world.nextOperation(rank);
    rules_.postProbe(rank, probe);
    return block(rank);
  }
  polledProbes_.resize(worldSize);
  polledProbes_[rank] = probe;
  askers_[rank].probes = true;
  rules_.beginWait(rank, {WaitFor::Any, true, probe.pattern.origin});
  charge();
  return Replied{caughtUp(rank) && endWait(rank)};
}

Replied TimedEngine::keepWaiting() {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  charge();
  beginCall(rank, run_.world.waiting(rank).origin);
  return Replied{run_.timeline.state(rank) != Timeline::State::Dead && endWait(rank)};
}

bool TimedEngine::prepareReply(RankId rank) {
  return askers_[rank].pause == Pause::None ? endWait(rank) : endPause(rank);
}

// If it cannot end yet, the rank will be woken when it may.
bool TimedEngine::endWait(RankId rank) {
  const Waiting& waiting = run_.world.waiting(rank);
  if (waiting.mode != WaitFor::Finished && rules_.hasServiceMessage(rank)) return interruptForService(rank);
  if (waiting.polling) return endPoll(rank);
  const bool isOver = rules_.waitIsOver(rank) || (waiting.mode != WaitFor::All && pickRequests(rank));
  if (seldom(askers_[rank].hasAlarm) && endTimedWait(rank, isOver)) return true;
  if (!isOver) {
    if (run_.timeline.state(rank) != Timeline::State::Dead)
      run_.timeline.setState(rank, Timeline::State::Blocked);
    return false;
  }
  if (run_.audit.recording() && waiting.mode == WaitFor::All) run_.audit.waited(run_.world, rank);
  answer(rank);
  return true;
}

void TimedEngine::answer(RankId rank) {
  rules_.collect(rank, answer_);
  reply.completions = answer_.completions();
}

[[gnu::noinline]] bool TimedEngine::interruptForService(RankId rank) {
  beginOperation(run_.world.waiting(rank).origin);
  rules_.collectServiceMessage({rank, scheduler.takeServiceMessage(rank)}, answer_);
  reply = {Reply::Interruption::Service, answer_.completions()};
  return true;
}

[[gnu::noinline]] bool TimedEngine::pickRequests(RankId rank) {
  World& world = run_.world;
  const Waiting& waiting = world.waiting(rank);
  Asker& asker = askers_[rank];
  const Decision* decision = scheduler.decisionAt(rank, asker.operation, waiting.origin);
  if (decision != nullptr && static_cast<std::size_t>(decision->pick) >= waiting.requests.size()) {
    run_.refuse(rank, run_.choices.script().misfit(*decision, "now it has fewer requests"), waiting.origin);
  }
  if (run_.timeline.state(rank) == Timeline::State::Dead) return false;
  const int pick =
      decision != nullptr ? decision->pick : run_.choices.pickComplete(world, rank, asker.operation);
  if (pick == kMiss || !world.isComplete(rank, waiting.requests[pick])) {
    for (const RequestId id : waiting.requests) world.editRequest(rank, id).is.awaited = true;
    return false;
  }
  reportRequests(rank, pick, asker.operation);
  return true;
}

// A wait for some reports all that are complete.
void TimedEngine::reportRequests(RankId rank, int pick, std::uint32_t operation) {
  Waiting& waiting = run_.world.editWaiting(rank);
  run_.choices.record(rank, operation, ChoiceKind::Request, waiting.origin, pick);
  rules_.pick(rank, pick);
  for (int other = 0; waiting.mode == WaitFor::Some && other < std::ssize(waiting.requests); ++other) {
    if (run_.world.isComplete(rank, waiting.requests[other])) rules_.pick(rank, other);
  }
  waiting.closed = true;
}

[[gnu::noinline]] bool TimedEngine::endPoll(RankId rank) {
  PollingLoop* known = run_.idle.loopOf(rank);
  PollingLoop& loop = known != nullptr ? *known : run_.idle.beginLoop(rank, run_.world.nextOperation(rank));
  Asker& asker = askers_[rank];
  const Waiting& waiting = run_.world.waiting(rank);
  const Probe* probe = asker.probes ? &polledProbes_[rank] : nullptr;
  if (probe != nullptr ? probeSucceeds(rank, loop) : testSucceeds(rank, loop)) {
    // The polls that missed and the one that succeeds are one wait.
    const bool goesOnWaiting =
        probe == nullptr && loop.waitingIn && loop.waitingIn->site == waiting.origin.site;
    if (goesOnWaiting) loop.waitingIn.reset();
    beginOperation(waiting.origin);
    if (probe != nullptr) {
      rules_.postProbe(rank, *probe);
      return block(rank) == Replied::Now;
    }
    if (!goesOnWaiting) rules_.trace(TraceKind::Block, rank, waiting.origin);
    answer(rank);
    return true;
  }

  missPoll(rank, loop, probe);
  reply.completions = {};
  const IdleWatch::AfterMiss next = run_.idle.afterMiss(rank);
  if (next == IdleWatch::AfterMiss::GoOn) return true;
  asker.pause = next == IdleWatch::AfterMiss::Sample ? Pause::Sample : Pause::Plain;
  if (next == IdleWatch::AfterMiss::Park) run_.timeline.setState(rank, Timeline::State::Parked);
  return false;
}

void TimedEngine::missPoll(RankId rank, PollingLoop& loop, const Probe* probe) {
  const Waiting& waiting = run_.world.waiting(rank);
  beginCall(rank, waiting.origin);
  if (!loop.waitingIn) {
    loop.waitingIn = waiting.origin;
    rules_.trace(TraceKind::Block, rank, waiting.origin);
  }
  const Await poll{waiting.mode, true, waiting.origin, waiting.requests};
  run_.spendInMpi(rank, run_.idle.miss(rank, poll, probe, busyEvents() == 0));
}

// What a rank has computed since `began` is part of its wait, if it only leads from one poll to the next.
[[gnu::noinline]] void TimedEngine::countTurnOfLoop(PollingLoop& loop, Seconds began,
                                                    std::uint64_t instructions) {
  constexpr std::uint64_t kLongestIdleTurn = 100;
  loop.quietWork += instructions;
  if (instructions > 0) loop.hurry = {};
  if (instructions > kLongestIdleTurn) stopWaitingInPolls(loop, began);
  if (!loop.waitingIn) return;
  const Seconds duration = run_.timeline.clock(mpisim_current_rank) - began;
  run_.timeline.recountAsWaiting(duration);
  run_.path.addLatency(mpisim_current_rank, duration);
}

[[gnu::noinline]] void TimedEngine::stopWaitingInPolls(PollingLoop& loop, Seconds time) {
  const std::optional<Origin> origin = std::exchange(loop.waitingIn, std::nullopt);
  if (origin && rules_.tracer)
    rules_.tracer.mark(TraceKind::Resume, time, run_.world, mpisim_current_rank, *origin);
}

bool TimedEngine::testSucceeds(RankId rank, const PollingLoop& loop) {
  const World& world = run_.world;
  const Waiting& waiting = world.waiting(rank);
  const std::span<const RequestId> requests = waiting.requests;
  if (!canSucceed(world, rank, waiting.mode, requests)) return false;
  int pick = waiting.mode == WaitFor::All ? 0 : run_.choices.pickComplete(world, rank, loop.operation);
  if (const Decision* decision = run_.choices.scripted(rank, loop.operation)) {
    pick = decision->pick;
    const bool due =
        Script::fits(*decision, waiting.origin.call()) && static_cast<std::size_t>(pick) < requests.size();
    if (!due || !world.isComplete(rank, requests[pick])) return false;
  }
  if (run_.choices.overlooks(rank, loop.operation, loop.misses) &&
      !cannotMiss(world, rank, waiting.mode, requests))
    return false;
  if (waiting.mode != WaitFor::All) reportRequests(rank, pick, loop.operation);
  return true;
}

bool TimedEngine::probeSucceeds(RankId rank, const PollingLoop& loop) {
  const Receive& pattern = polledProbes_[rank].pattern;
  RankId source = pattern.source;
  if (const Decision* decision = run_.choices.scripted(rank, loop.operation)) {
    if (!Script::fits(*decision, pattern.origin.call()) || source != kAnySource) return false;
    source = decision->pick;
  }
  return run_.world.available(rank, kNone, envelopeOf(pattern), source) != kNone &&
         (!run_.choices.overlooks(rank, loop.operation, loop.misses) ||
          cannotMiss(run_.world, rank, pattern));
}

}  // namespace mpisim
