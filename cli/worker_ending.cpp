#include "cli/worker_ending.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "simcore/choice/machine_table.hpp"
#include "support/limits.hpp"

namespace mpisim {
namespace {

// The program may have written over the Heartbeat too, so nothing in it is taken on trust.
Evidence lastSeen(const Heartbeat& beat, const Job& job) {
  Evidence evidence{.finding = {.code = "simulation-lost"}, .schedule = job.schedule};
  if (rowOf(beat.machine) != nullptr) evidence.machine = beat.machine;
  const RankId rank = beat.runningRank;
  if (rank >= 0 && rank < job.ranks) {
    evidence.finding.places.push_back({.ranks = {rank},
                                       .stack = {beat.lastSite},
                                       .label = "was running; this is the last MPI call that was seen"});
  }
  for (std::size_t i = 0; job.mode == Mode::Check && i < beat.deviationCount && i < beat.deviations.size();
       ++i) {
    const Heartbeat::Deviation& deviation = beat.deviations.at(i);
    if (deviation.key.kind > ChoiceKind::Thread) break;
    evidence.schedule.push_back(
        {.key = deviation.key, .pick = deviation.pick, .naturalPick = deviation.naturalPick});
  }
  return evidence;
}

Evidence deathOfWorker(int status, const Heartbeat& beat, const Job& job) {
  Evidence evidence = lastSeen(beat, job);
  Finding& finding = evidence.finding;
  finding.kind = FindingKind::Crash;
  finding.message =
      WIFSIGNALED(status)
          ? fmt::format("the program brought the whole simulation down ({})", strsignal(WTERMSIG(status)))
          : fmt::format("the program ended the whole simulation, with status {}", WEXITSTATUS(status));
  finding.notes = {"All ranks share one process with mpisim, so a stray write can end it."};
  finding.fix = "Look for writes past the end of an array or through a stale pointer, near this call.";
  return evidence;
}

Evidence silenceOfWorker(const Heartbeat& beat, const Job& job) {
  Evidence evidence = lastSeen(beat, job);
  Finding& finding = evidence.finding;
  finding.kind = FindingKind::Warning;
  finding.message = "the program had not come back to MPI long after the time limit, and was stopped";
  finding.fix = "If it waits for standard input, supply that. If it only needs longer, raise the limit.";
  return evidence;
}

std::string wantOfMemory() {
  return memoryLimit().inWords + ". All ranks share that: try fewer ranks or smaller arrays";
}

// The loader has said why, but not which limit stood in its way.
std::string failureToStart(const Program& program) {
  std::string causes = lowLimitsInWords(UINT64_MAX);
  if (causes.empty()) causes = "; if it was built for another mpisim, build it again";
  return program.name() + " could not be started" + causes;
}

void noteStop(const StopReason& reason, Outcome& outcome) {
  outcome.coverage = reason.coverage;
  if (!reason.remark.empty()) outcome.remarks.push_back(reason.remark);
}

Outcome outcomeWithoutAnswer(const Program& program, const Job& job, const WorkerLink& link,
                             const WorkerEnding& ending) {
  const Heartbeat& beat = link.shared().heartbeat;
  Outcome outcome{.schedules = std::max<std::uint64_t>(1, +beat.schedules),
                  .simulatedSeconds = beat.simulatedSeconds,
                  .programStatus = ending.shellStatus(),
                  .modules = link.modules()};
  const int signal = WIFSIGNALED(ending.status) ? WTERMSIG(ending.status) : 0;
  const std::optional<StopReason> outOfTime = processorTimeRunsOut(ending.processorSeconds);
  if (ending.killed && ending.stoppedFor) {
    noteStop(*ending.stoppedFor, outcome);
    const bool ownLimit = outcome.coverage == Coverage::OutOfTime && outcome.remarks.empty();
    if (ownLimit) outcome.findings = {silenceOfWorker(beat, job)};
    if (job.mode != Mode::Check || (beat.schedules == 0 && beat.deviationCount == 0)) {
      outcome.schedules = 0;
      outcome.standstill = {ownLimit ? std::vector<Place>() : lastSeen(beat, job).finding.places};
    }
  } else if (outOfTime && (signal == SIGXCPU || signal == SIGKILL)) {
    noteStop(*outOfTime, outcome);
  } else if (signal == SIGTERM || signal == SIGHUP) {
    outcome.coverage = Coverage::Interrupted;
  } else if (signal == SIGXFSZ) {
    outcome.refusal =
        "the program's output or one of its files grew too large: " + limitInWords(RLIMIT_FSIZE);
  } else if (link.shared().outOfMemory) {
    outcome.refusal = "this job does not fit in the memory that mpisim may use: " + wantOfMemory();
  } else if (signal == SIGKILL) {
    outcome.refusal = "the system killed the simulation, most likely for want of memory: " + wantOfMemory();
  } else if (outcome.modules.empty()) {
    outcome.refusal = failureToStart(program);
  } else {
    outcome.coverage = Coverage::StoppedAtFault;
    outcome.findings = {deathOfWorker(ending.status, beat, job)};
  }
  return outcome;
}

}  // namespace

int WorkerEnding::shellStatus() const {
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

std::optional<StopReason> processorTimeRunsOut(double secondsUsed) {
  const std::optional<std::uint64_t> limit = limitOn(RLIMIT_CPU);
  if (!limit) return std::nullopt;
  const auto seconds = static_cast<double>(*limit);
  const double timeToReport = std::min(seconds / 8, 2.0);
  if (secondsUsed < seconds - timeToReport) return std::nullopt;
  return StopReason{Coverage::OutOfTime, limitInWords(RLIMIT_CPU) + ", for all ranks together"};
}

Outcome outcomeOf(const Program& program, const Job& job, const WorkerLink& link,
                  const WorkerEnding& ending) {
  // The program shares the worker's descriptors, so an answer counts only if the worker then ended well.
  const bool endedWell = job.underDebugger || (!ending.killed && ending.status == 0);
  std::optional<Outcome> answer = endedWell ? link.outcome() : std::nullopt;
  if (!answer) return outcomeWithoutAnswer(program, job, link, ending);
  if (answer->coverage == Coverage::Interrupted && ending.stoppedFor) noteStop(*ending.stoppedFor, *answer);
  if (answer->coverage == Coverage::OutOfMemory) {
    answer->remarks.push_back("a search takes up to a quarter of the memory, and " + memoryLimit().inWords);
  }
  return std::move(*answer);
}

}  // namespace mpisim
