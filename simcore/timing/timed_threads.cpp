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
  return lap;
}

Replied TimedEngine::waitAtMost(const Await& awaited, const TimeLimit& limit) {
  const EngineScope engine;
  const RankId rank = mpisim_current_rank;
  if (limit.computing || run_.idle.loopOf(rank) != nullptr) {
    beginOperation(awaited.origin);
  } else if (const auto endless = run_.idle.sleep(rank, limit.duration, busyEvents())) {
    return fail(*endless, 1);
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
