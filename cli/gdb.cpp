#include "cli/gdb.hpp"

#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/layout.hpp"

namespace mpisim {

namespace {

// gdb follows one process, so a first replay finds out which.
Job withBlamedRank(const Program& program, const ScheduleFile& file) {
  LaunchOptions options = replayOptions(file);
  options.output = OutputUse::Discard;
  const Execution execution = launch(program, file.job, options);
  Job job = file.job;
  job.hosting = execution.hosting;
  const std::vector<ReportedFinding>& findings = execution.report.findings;
  if (!findings.empty() && !findings[0].places.empty() && !findings[0].places[0].ranks.empty())
    job.debuggedRank = findings[0].places[0].ranks[0];
  return job;
}

}  // namespace

int debugInGdb(const Program& program, const ScheduleFile& file) {
  constexpr int kCouldNotStart = 127;
  Job job = file.job;
  const bool hasProcesses = job.asksForProcesses || program.needsProcesses() || program.mayNeedProcesses();
  if (hasProcesses) job = withBlamedRank(program, file);
  job.underDebugger = true;
  LaunchOptions options = replayOptions(file);
  const std::string commands = toolchain::Layout::ofRunningProgram().share() + "/commands.gdb";
  options.wrapper = {"gdb", "--quiet", "--command", commands};
  if (job.hosting == Hosting::Fibers && !program.linkage().environment.empty()) {
    std::string setting = "set exec-wrapper env";
    for (const std::string& entry : program.linkage().environment) setting += " " + shellWord(entry);
    options.wrapper.insert(options.wrapper.end(), {"--eval-command", setting});
  }
  options.wrapper.insert(options.wrapper.end(), {"--eval-command", "run", "--args"});
  const Execution execution = launch(program, job, options);
  if (execution.wrapperStatus == kCouldNotStart) throw Refusal("--gdb needs gdb; on Debian, apt install gdb");
  if (execution.report.refusal) throw Refusal(*execution.report.refusal);
  return execution.wrapperStatus;
}

}  // namespace mpisim
