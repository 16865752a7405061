#include "cli/supervisor.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "cli/log.hpp"
#include "cli/lost_output.hpp"
#include "cli/process.hpp"
#include "cli/progress_line.hpp"
#include "cli/worker_ending.hpp"
#include "cli/worker_start.hpp"
#include "debuginfo/answers.hpp"
#include "support/limits.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

// Seconds of real time.
constexpr double kGraceAfterLimit = 10;
constexpr double kGraceAfterInterrupt = 3;
constexpr double kBetweenProgressLines = 0.25;
constexpr int kTickMilliseconds = 50;
// A program that prints for ever must end even if its output goes nowhere.
constexpr std::uint64_t kMostLostOutput = std::uint64_t{256} << 20;

std::optional<StopReason> reasonToStop(const Child& worker, const SharedWithWorker& shared, double elapsed,
                                       const LaunchOptions& options) {
  if ((options.timeLimit > 0 && elapsed > options.timeLimit) ||
      (options.processorLimit > 0 && worker.processorSeconds() > options.processorLimit)) {
    return StopReason{Coverage::OutOfTime};
  }
  if (worker.stopRequests() > 0) return StopReason{};
  if (shared.lostBytes > kMostLostOutput) {
    return StopReason{.remark = "the program was stopped, as its output cannot be written"};
  }
  return processorTimeRunsOut(worker.processorSeconds());
}

WorkerEnding watch(Child& worker, const WorkerLink& link, const WorkerStreams& streams, const Job& job,
                   const LaunchOptions& options) {
  const bool supervised = options.wrapper.empty();
  ProgressLine progress(link.shared(), job, supervised && options.progress);
  std::optional<Answers> answers;
  std::size_t answersSize = 0;
  const double start = secondsOn(CLOCK_MONOTONIC);
  std::optional<StopReason> stoppedFor;
  double stoppedAt = 0;
  for (double nextProgressLine = 0;;) {
    const Child::Event event = worker.await(kTickMilliseconds, link.descriptorsToWatch());
    if (event == Child::Event::Ended) return {stoppedFor, false, worker.status(), worker.processorSeconds()};
    if (event == Child::Event::Readable) {
      link.replyToQuestion([&](std::string_view question) {
        if (std::exchange(answersSize, link.answersSize()) != link.answersSize())
          answers.emplace(link.modules());
        return answers->to(question);
      });
      link.passEvents(options.takeEvents);
    }
    streams.dropSurplus();
    if (!supervised) continue;
    const double elapsed = secondsOn(CLOCK_MONOTONIC) - start;
    if (!stoppedFor) {
      stoppedFor = reasonToStop(worker, link.shared(), elapsed, options);
      stoppedAt = elapsed;
      if (stoppedFor) link.shared().heartbeat.interrupted = true;
    }
    const double grace = link.shared().awaitingInput ? 0 : kGraceAfterInterrupt;
    if (stoppedFor && elapsed - stoppedAt >= grace) return {stoppedFor, true};
    if (job.mode == Mode::Check && elapsed > job.search.timeLimit + kGraceAfterLimit) {
      return {StopReason{Coverage::OutOfTime}, true};
    }
    if (elapsed < nextProgressLine) continue;
    nextProgressLine = elapsed + kBetweenProgressLines;
    progress.show(elapsed);
  }
}

void accountForLostOutput(const SharedWithWorker& shared, const Job& job, const LaunchOptions& options) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    const int error = shared.writeErrors.at(stream);
    if (error == 0) continue;
    if (options.output == OutputUse::Capture) {
      throw Refusal("cannot keep the program's output: " + errorText(error));
    }
    if (error == EPIPE && job.output.endsWithReader) endBySignal(SIGPIPE);
    noteLostOutput(stream, error);
  }
}

Hosting hostingFor(const Program& program, const Job& job) {
  // Events that have been passed on cannot be taken back.
  const bool isLikely = job.mayNeedProcesses && job.recordsEvents;
  if (job.hosting != Hosting::Processes && !job.asksForProcesses && !program.needsProcesses() && !isLikely)
    return job.hosting;
  if (job.ranks > kMostRankProcesses) {
    throw Refusal(
        fmt::format("each rank of {} needs a process of its own, and there can be at most {} of those",
                    program.name(), kMostRankProcesses));
  }
  return Hosting::Processes;
}

}  // namespace

Execution supervise(const Program& program, Job job, LaunchOptions options) {
  job.recordsEvents = options.takeEvents != nullptr;
  job.mayNeedProcesses =
      job.mode == Mode::Run && job.ranks <= kMostRankProcesses && program.mayNeedProcesses();
  job.hosting = hostingFor(program, job);
  job.mayBeParallel = job.mode == Mode::Run && job.search.jobs > 1 && job.ranks <= kMostParallelRanks &&
                      !job.recordsEvents && !job.underDebugger && !program.mayShareMemory();
  if (job.hosting != Hosting::Fibers) job.rankCommand = rankCommandFor(program, job.hosting);
  bool passedEvents = false;
  const auto takeEvents = options.takeEvents;
  if (takeEvents) {
    options.takeEvents = [&](std::string_view piece) {
      passedEvents = true;
      takeEvents(piece);
    };
  }
  // Addresses from an earlier execution mean nothing in this one.
  for (Decision& decision : job.schedule) decision.site = 0;
  job.memoryLimit = std::min(job.memoryLimit, memoryLimit().bytes);
  job.output.endsWithReader = job.mode == Mode::Run && !options.outlivesReader && options.wrapper.empty();
  const WorkerLink link(job, options.input);
  WorkerStreams streams(options);
  logStep("starting " + program.executable());
  WorkerEnding ending;
  {
    Child worker([&] { becomeWorker(program, job.hosting, options, link, streams); });
    ending = watch(worker, link, streams, job, options);
  }
  while (link.passEvents(options.takeEvents)) {
  }
  logStep(fmt::format("the worker ended with wait status {}", ending.status));
  accountForLostOutput(link.shared(), job, options);

  if (link.shared().startsAgain && job.hosting != Hosting::Processes) {
    if (passedEvents || job.underDebugger)
      throw Refusal(program.name() + " has turned out to need a process for each rank; pass --processes");
    if (job.hosting == Hosting::Parallel) job.search.jobs = 1;
    job.hosting = link.shared().nextHosting;
    logStep(job.hosting == Hosting::Parallel ? "starting again on several cores" : "starting again");
    job.output.shownAlready =
        options.output == OutputUse::Show
            ? std::max<std::uint64_t>(job.output.shownAlready, +link.shared().bytesShown)
            : 0;
    options.input = link.inputRead();
    options.takeEvents = takeEvents;
    return supervise(program, std::move(job), std::move(options));
  }

  Execution execution{.outcome = outcomeOf(program, job, link, ending),
                      .input = link.inputRead(),
                      .outputMidLine = link.shared().outputMidLine,
                      .wrapperStatus = ending.shellStatus(),
                      .hosting = job.hosting};
  if (options.output == OutputUse::Capture) {
    execution.output = streams.captured(STDOUT_FILENO);
    execution.errors = streams.captured(STDERR_FILENO);
  }
  return execution;
}

}  // namespace mpisim
