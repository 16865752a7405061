#include "simcore/diagnosis/debugger.hpp"
#include "simcore/diagnosis/standstill.hpp"
#include "simcore/explore/check.hpp"
#include "simcore/explore/single_execution.hpp"

namespace mpisim {
namespace {

// Following receives for ready sends costs time with many ranks, so a rehearsal tells whether there are any.
constexpr int kMostRanksThatAlwaysTrack = 256;

}  // namespace

Outcome follow(const Job& job, const Surroundings& surroundings) {
  SearchPath path(job, surroundings);
  if (job.ranks > kMostRanksThatAlwaysTrack) {
    play(path, job.schedule, job.pauseAtOpenChoice);
    path.context.refusal = nullptr;
  } else {
    path.context.traits.makesReadySends = true;
  }
  const DebuggerView view([&] { return path.execution().scene(); }, job.ranks);
  path.context.settings.trace = surroundings.trace;
  LastLines lastLines;
  Surroundings noting = surroundings;
  noting.print = [&](RankId rank, int stream, std::string_view text) {
    lastLines.note(rank, text);
    surroundings.print(rank, stream, text);
  };
  ExecutionResult played = playAloud(path, job.schedule, noting, job.pauseAtOpenChoice);
  const ExecutionState& end = path.execution().now;

  Outcome outcome;
  outcome.coverage = path.coverage;
  outcome.refusal = played.misfit;
  noteRefusal(path.context, outcome);
  if (played.stopped && !outcome.refusal)
    outcome.standstill = {placesOfRanks(path.execution().scene()), lastLines.all()};
  adopt(played, path.log);
  outcome.programStatus = end.status == 0 && played.stuck ? 1 : end.status;
  outcome.simulatedSeconds = latestClock(end);
  outcome.findings = path.log.take();
  outcome.schedule = std::move(played.schedule);
  outcome.pause = std::move(played.pause);
  if (job.underDebugger && played.stuck && !end.anyDead) {
    const RankId rank = played.findings.back().places.front().ranks.front();
    path.context.runner.load(rank, end.ranks[rank].at.get());
    showFault(rank);
  }
  return outcome;
}

}  // namespace mpisim
