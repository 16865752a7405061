#include "simcore/diagnosis/debugger.hpp"
#include "simcore/diagnosis/standstill.hpp"
#include "simcore/explore/check.hpp"
#include "simcore/explore/single_execution.hpp"

namespace mpisim {
namespace {

// Following receives for ready sends costs time with many ranks, so a rehearsal tells whether there are any.
constexpr int kMostRanksThatAlwaysTrack = 256;
constexpr std::uint64_t kLookAheadEffort = 200'000;

// A use of a file is offered as a choice only once it is known to race, with something that may come later.
void lookAheadForFileRaces(SearchPath& path, const Schedule& schedule) {
  SearchContext& context = path.context;
  const std::function<bool()> usual = context.shouldStop;
  ProgramTraits traits = context.traits;
  play(path, schedule, true);
  // The first finds what is contested, and the second by whom.
  for (int round = 0; round < 2 && context.traits.files.usesAny(); ++round) {
    context.shouldStop = [&, end = context.runner.effort() + kLookAheadEffort] {
      return usual() || context.runner.effort() > end;
    };
    context.refusal = nullptr;
    play(path, schedule);
  }
  context.shouldStop = usual;
  context.refusal = nullptr;
  traits.files = context.traits.files;
  context.traits = traits;
}

}  // namespace

Outcome follow(const Job& job, const Surroundings& surroundings) {
  SearchPath path(job, surroundings);
  if (job.ranks > kMostRanksThatAlwaysTrack) {
    play(path, job.schedule, job.pauseAtOpenChoice);
    path.context.refusal = nullptr;
  } else {
    path.context.traits.makesReadySends = true;
  }
  if (job.pauseAtOpenChoice) lookAheadForFileRaces(path, job.schedule);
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
