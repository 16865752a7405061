#include "simcore/timing/timed_engine.hpp"

#include "simcore/diagnosis/misuse.hpp"
#include "simcore/diagnosis/race.hpp"
#include "simcore/rules/poll_budget.hpp"

namespace mpisim {

TimedEngine::TimedEngine(const Job& job, const Surroundings& surroundings, RunState& run)
    : EngineWithGroups(surroundings.host, job.ranks, false),
      scheduler(run),
      output(run.timeline, scheduler.rules.tracer, surroundings.print),
      job_(job),
      surroundings_(surroundings),
      run_(run),
      rules_(scheduler.rules),
      askers_(job.ranks) {
  rules_.tracer = Tracer(surroundings.trace);
}

std::uint64_t TimedEngine::charge() {
  const Seconds began = run_.timeline.clock(mpisim_current_rank);
  const Work work = host.takeWork();
  run_.timeline.execute(mpisim_current_rank, work);
  if (PollingLoop* loop = run_.idle.loopOf(mpisim_current_rank))
    countTurnOfLoop(*loop, began, work.instructions);
  return work.instructions;
}

void TimedEngine::beginOperation(const Origin& origin) {
  interruptPolls();
  run_.timeline.execute(mpisim_current_rank, host.takeWork());
  surroundings_.heartbeat.lastSite = origin.site;
  run_.idle.noteActivity(mpisim_current_rank);
  beginCall(mpisim_current_rank, origin);
}

void TimedEngine::beginCall(RankId rank, const Origin& origin) {
  scheduler.tidyPath();
  run_.path.beginCall(rank, origin, run_.timeline.clock(rank));
}

void TimedEngine::interruptPolls() {
  if (PollingLoop* loop = run_.idle.loopOf(mpisim_current_rank))
    stopWaitingInPolls(*loop, run_.timeline.clock(mpisim_current_rank));
}

void TimedEngine::post(const Send& operation, Bytes data, bool lend, bool withRequest) {
  beginOperation(operation.origin);
  rules_.send(mpisim_current_rank, operation, withRequest, [&](Payload& payload) {
    const bool awaitsReceive = scheduler.awaitsReceive(operation, data.size());
    if (!awaitsReceive && data.size() > Payload::kMostInPlace && data.size() <= kEagerLimit)
      return payload.share(latestCopy_.of(mpisim_current_rank, data));
    payload.assign(data, lend && awaitsReceive && host.staysInPlace(data));
  });
}

[[gnu::flatten]] void TimedEngine::send(const Send& operation, Bytes data, bool lend) {
  const EngineScope engine;
  post(operation, data, lend, true);
}

[[gnu::flatten]] void TimedEngine::receive(const Receive& operation) {
  const EngineScope engine;
  beginOperation(operation.origin);
  rules_.receive(mpisim_current_rank, operation.request, operation);
}

Replied TimedEngine::collective(const Collective& operation, Bytes head, Bytes body,
                                const CollectiveLists& lists) {
  const EngineScope engine;
  beginOperation(operation.origin);
  Ref<Blob> data = head.empty() && body.empty() ? nullptr : Blob::copyOf(head, body);
  const Collective* other = rules_.enter(mpisim_current_rank, operation, std::move(data), lists);
  if (other == nullptr) return Replied::Now;
  run_.timeline.deadline = -1;
  return fail(collectiveMismatch(*other, operation), 1);
}

void TimedEngine::completed(RequestId request, const Origin& origin) {
  const EngineScope engine;
  beginOperation(origin);
  run_.world.addCompleted(mpisim_current_rank, request, origin);
}

void TimedEngine::release(RequestId request) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  charge();
  if (run_.world.request(rank, request).role == ReceiveRole::Service)
    scheduler.forgetServiceMessage(rank, request);
  rules_.release(rank, request);
}

void TimedEngine::access(std::span<const ResourceAccess> accesses) {
  const EngineScope engine;
  run_.accesses.add(mpisim_current_rank, accesses, [&](const RankAccess& earlier, const RankAccess& later) {
    run_.findings.add(raceBetween(earlier, later));
  });
}

void TimedEngine::order(const Ordering& ordering) {
  const EngineScope engine;
  run_.accesses.order(mpisim_current_rank, ordering);
}

Replied TimedEngine::cancel(RequestId request) {
  const EngineScope engine;
  beginOperation(run_.world.request(mpisim_current_rank, request).origin);
  askers_[mpisim_current_rank].only = request;
  return pause(mpisim_current_rank, Pause::Cancel);
}

std::size_t TimedEngine::busyEvents() const {
  return run_.timeline.events.size() - run_.timeline.idleWakes() - output.pendingEvents();
}

// If not, the rank will be woken once it is.
bool TimedEngine::caughtUp(RankId rank) {
  Timeline& timeline = run_.timeline;
  if (timeline.state(rank) == Timeline::State::Dead) return false;
  const bool mustStop = timeline.clock(rank) > timeline.deadline || surroundings_.heartbeat.interrupted;
  if (timeline.isNext(timeline.clock(rank)) && !mustStop) return true;
  timeline.letQueueCatchUp(rank, run_.idle.loopOf(rank) != nullptr);
  return false;
}

Replied TimedEngine::pause(RankId rank, Pause why) {
  askers_[rank].pause = why;
  if (caughtUp(rank)) return Replied{endPause(rank)};
  if (!answer_.empty()) keptAnswers_[rank] = std::exchange(answer_, {});
  return Replied::OnceResumed;
}

[[gnu::noinline]] bool TimedEngine::endPause(RankId rank) {
  Asker& asker = askers_[rank];
  if (asker.pause == Pause::Sample && run_.idle.repeats(rank)) {
    asker.pause = Pause::Plain;
    run_.timeline.setState(rank, Timeline::State::Parked);
    return false;
  }
  if (asker.pause == Pause::PrintSample) {
    if (const auto endless = run_.idle.printsForEver(rank, busyEvents() + run_.timeline.othersCanRun)) {
      fail(*endless, 1);
      return false;
    }
  }
  // A script's promise stands for a match that came before the cancel.
  if (asker.pause == Pause::Cancel && !run_.world.request(rank, asker.only).is.deferred)
    rules_.cancel(rank, asker.only);
  if (asker.pause == Pause::InWork) --pausedInWork_;
  if (asker.pause == Pause::Flush) surroundings_.print(rank, static_cast<int>(Stream::Out), {});
  if (auto kept = keptAnswers_.extract(rank)) answer_ = std::move(kept.mapped());
  asker.pause = Pause::None;
  reply.completions = {};
  return true;
}

Seconds TimedEngine::now() {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  const Seconds cost = run_.idle.costOfClockRead(rank, charge());
  const Seconds time = run_.timeline.clock(rank);
  run_.timeline.spend(rank, cost, &RunSummary::computing);
  if (PollingLoop* loop = run_.idle.loopOf(rank)) countTurnOfLoop(*loop, time, 0);
  return time;
}

Replied TimedEngine::sleep(Seconds duration) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  interruptPolls();
  charge();
  if (rules_.tracer) rules_.tracer.slept(run_.timeline.clock(rank), rank, duration, host.siteOf(rank));
  run_.timeline.spend(rank, duration, &RunSummary::sleeping);
  scheduler.tidyPath();
  run_.path.addSleep(rank, duration);
  if (const auto endless = run_.idle.sleep(rank, duration, busyEvents())) return fail(*endless, 1);
  // Programs order their use of files by sleeping.
  return pause(rank, Pause::Plain);
}

Replied TimedEngine::pauseInWork() {
  const EngineScope engine;
  charge();
  if (++pausedInWork_ > 1 && surroundings_.onOverlappingWork)
    surroundings_.onOverlappingWork(run_.outcome.summary.messages);
  return pause(mpisim_current_rank, Pause::InWork);
}

void TimedEngine::compute(double instructions, Seconds duration) {
  const RankId rank = mpisim_current_rank;
  const EngineScope engine;
  interruptPolls();
  charge();
  run_.timeline.compute(rank, duration + run_.timeline.timeFor(rank, instructions));
  run_.idle.noteEffort(rank);
  if (PollingLoop* loop = run_.idle.loopOf(rank)) loop->hasEffects = true;
}

std::string_view TimedEngine::nodeName(int node) {
  const EngineScope engine;
  return run_.hardware->nodeName(node);
}

Replied TimedEngine::write(Stream stream, std::string_view text) {
  constexpr std::uint64_t kMostUnprinted = 16U << 20U;
  constexpr std::uint64_t kLongRunAhead = 10'000'000;  // instructions
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  if (run_.timeline.state(rank) == Timeline::State::Dead) return Replied::OnceResumed;
  interruptPolls();
  charge();
  if (PollingLoop* loop = run_.idle.loopOf(rank)) {
    loop->hasEffects = true;
    loop->quietWork += text.size() * PollBudget::kInstructionsPerByteOfOutput;
  }
  if (text.empty()) {
    output.flush(rank);
    if (output.unprintedBytes() > 0) return pause(rank, Pause::Flush);
    surroundings_.print(rank, static_cast<int>(stream), text);
    return Replied::Now;
  }
  output.write(rank, static_cast<int>(stream), text, rules_.tracer ? host.siteOf(rank) : 0);
  if (run_.idle.print(rank, text.size())) {
    askers_[rank].pause = Pause::PrintSample;
    return Replied::OnceResumed;
  }
  const bool userIsWaiting = run_.outcome.summary.instructions - instructionsAtResume_ > kLongRunAhead;
  return output.unprintedBytes() > (userIsWaiting ? 0 : kMostUnprinted) ? pause(rank, Pause::Plain)
                                                                        : Replied::Now;
}

Replied TimedEngine::report(const Finding& finding) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  charge();
  if (run_.findings.add(finding) == nullptr) return Replied::Now;
  if (rules_.tracer) rules_.tracer.found(run_.timeline.clock(rank), rank, finding);
  if (job_.underDebugger && run_.findings.counts(finding)) reply.interruption = Reply::Interruption::Debugger;
  return Replied::Now;
}

Replied TimedEngine::fail(const Finding& finding, int status) {
  report(finding);
  if (run_.outcome.programStatus == 0) run_.outcome.programStatus = status;
  run_.timeline.setState(mpisim_current_rank, Timeline::State::Dead);
  if (reply.interruption == Reply::Interruption::None) return Replied::OnceResumed;
  reply.interruption = Reply::Interruption::LastLook;
  return Replied::Now;
}

Replied TimedEngine::refuse(std::string_view message, const Origin& origin) {
  const EngineScope engine;
  run_.refuse(mpisim_current_rank, message, origin);
  return Replied::OnceResumed;
}

}  // namespace mpisim
