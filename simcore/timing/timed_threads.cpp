// The clock of a rank whose threads share it. The shim says when it moves: see
// mpi_shim/threads/timed_turns.cpp.
#include "simcore/timing/timed_engine.hpp"

namespace mpisim {

Lap TimedEngine::lap(const LapReport& report) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  Timeline& timeline = run_.timeline;
  if (report.computed > 0 && !report.idled) interruptPolls();
  const Work work = host.takeWork();
  timeline.execute(rank, work);
  if (PollingLoop* loop = run_.idle.loopOf(rank); loop != nullptr && report.idled)
    loop->quietWork += work.instructions;

  SharedClock& clock = sharedClocks_[rank];
  const Lap lap{timeline.takeUnpaid(rank),
                timeline.isShared(rank) ? timeline.clock(rank) - clock.lastLap : 0};
  timeline.spend(rank, report.computed, &RunSummary::computing);
  timeline.setShared(rank, report.sharesClock);
  clock.lastLap = timeline.clock(rank);
  if (rules_.tracer) traceThread(rank, report);
  if (report.lackedCores) noteLackOfCores(report.computed);
  return lap;
}

void TimedEngine::traceThread(RankId rank, const LapReport& report) {
  if (std::exchange(threadActivities_[{rank, report.thread}], report.activity) != report.activity)
    rules_.tracer.threadTurned(run_.timeline.clock(rank), rank, report.thread, report.activity);
}

// Whoever has not chosen a machine may wonder why threads gain nothing.
void TimedEngine::noteLackOfCores(Seconds duration) {
  constexpr Seconds kNoticeable = 1e-3;
  const HardwareOptions& hardware = job_.hardware;
  const bool isChosen = hardware.cores != 0 || !hardware.platform.empty();
  const Seconds before = std::exchange(timeLackingCores_, timeLackingCores_ + duration);
  if (isChosen || before >= kNoticeable || timeLackingCores_ < kNoticeable) return;
  run_.outcome.remarks.emplace_back(
      "threads took turns on too few cores; for four cores a rank, add --cores 4 --ranks-per-node 1");
}

Replied TimedEngine::waitAtMost(const Await& awaited, const TimeLimit& limit) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  // Otherwise it is no activity, so that a thread that only sleeps beside one that waits is found out.
  run_.idle.loopOf(rank) != nullptr ? beginOperation(awaited.origin) : beginCall(rank, awaited.origin);
  if (!limit.computing) {
    if (const auto endless = run_.idle.sleep(rank, limit.duration, busyEvents())) return fail(*endless, 1);
  }
  sharedClocks_.setAlarm(rank, limit);
  askers_[rank].hasAlarm = true;
  askers_[rank].operation = run_.world.nextOperation(rank);
  rules_.beginWait(rank, {awaited.mode, false, awaited.origin, keep(rank, awaited.requests)});
  if (!limit.computing) rules_.trace(TraceKind::Block, rank, awaited.origin);
  return Replied{caughtUp(rank) && endWait(rank)};
}

[[gnu::noinline]] bool TimedEngine::endTimedWait(RankId rank, bool isOver) {
  if (!isOver && !sharedClocks_.hasRung(rank)) return false;
  askers_[rank].hasAlarm = false;
  const Origin origin = run_.world.waiting(rank).origin;
  const bool wasComputing = sharedClocks_.stopAlarm(rank);
  if (isOver) {
    if (wasComputing) rules_.trace(TraceKind::Block, rank, origin);
    answer(rank);
  } else {
    if (!wasComputing) rules_.trace(TraceKind::Resume, rank, origin);
    reply.completions = {};
  }
  return true;
}

}  // namespace mpisim
