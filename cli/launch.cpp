#include "cli/launch.hpp"
#include "cli/kept_variables.hpp"

#include <fmt/core.h>

#include "cli/measured_work.hpp"
#include "cli/supervisor.hpp"
#include "report/python/findings.hpp"
#include "simcore/base/fingerprint.hpp"
#include "support/processor.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostStepsKept = 1000;
constexpr std::size_t kMostInputKept = std::size_t{4} << 20;

// Covers all that decides what a search finds, and nothing that may differ between its machines.
std::string searchIdentity(const Program& program, const Job& job, const std::string& input) {
  ScheduleFile settings = scheduleFileFor(program, job, {}, {}, "");
  settings.interpreter = {};
  settings.folder = settings.program = settings.fingerprint = "";
  Fingerprint print;
  for (const std::string& part :
       {std::string(MPISIM_VERSION), readFile(program.file(), SIZE_MAX), scheduleText(settings), input}) {
    print.add(Fingerprint::of(std::as_bytes(std::span(part))));
  }
  return fmt::format("{:016x}", print.add(job.search.shardCount).low);
}

}  // namespace

Execution launch(const Program& program, const Job& job, const LaunchOptions& options) {
  Execution execution = program.work && job.mode == Mode::Run ? program.work->run(program, job, options)
                                                              : supervise(program, job, options);
  Symbolizer symbolizer(execution.outcome.modules);
  python::translate(execution.outcome, symbolizer);
  Report& report = execution.report = makeReport(job, execution.outcome, symbolizer);
  python::translateChoices(report, symbolizer);
  report.program = program.name();
  report.arguments = program.arguments();
  if (job.search.shardCount > 1) report.search = searchIdentity(program, job, execution.input);
  return execution;
}

ScheduleFile scheduleFileFor(const Program& program, const Job& job, const Schedule& schedule,
                             Machine machine, const std::string& input) {
  const bool timed = job.mode == Mode::Run;
  ScheduleFile file{.folder = program.folder(),
                    .interpreter = program.interpreter(),
                    .program = program.name(),
                    .fingerprint = program.fingerprint(),
                    .processor = timed ? kProcessorName : "",
                    .arguments = program.arguments(),
                    .variables = keptVariables(),
                    .input = input.size() <= kMostInputKept ? std::optional(input) : std::nullopt,
                    .job = {.mode = timed ? Mode::Run : Mode::Follow,
                            .ranks = job.ranks,
                            .hardware = timed ? job.hardware
                                              : HardwareOptions{.cores = job.hardware.cores,
                                                                .ranksPerNode = job.hardware.ranksPerNode},
                            .seed = timed ? job.seed : 0,
                            .schedule = schedule,
                            .machine = machine,
                            .strict = job.strict,
                            .assumesBuffering = job.assumesBuffering,
                            .silenced = job.silenced,
                            .spinLimit = job.spinLimit,
                            .asksForProcesses = job.asksForProcesses}};
  // What is left out happens by itself, unless measured work led to it.
  if (schedule.size() > kMostStepsKept && !program.work) {
    file.job.schedule = deviationsOf(std::move(file.job.schedule));
  }
  return file;
}

LaunchOptions replayOptions(const ScheduleFile& file) {
  return {.input = file.input.value_or(""), .thenOwnInput = !file.input};
}

}  // namespace mpisim
