#include "cli/gdb.hpp"

#include "support/refusal.hpp"
#include "toolchain/layout.hpp"

namespace mpisim {

int debugInGdb(const Program& program, const ScheduleFile& file) {
  constexpr int kCouldNotStart = 127;
  Job job = file.job;
  job.underDebugger = true;
  LaunchOptions options = replayOptions(file);
  const std::string commands = toolchain::Layout::ofRunningProgram().share() + "/commands.gdb";
  options.wrapper = {"gdb", "--quiet", "--command", commands, "--eval-command", "run", "--args"};
  const Execution execution = launch(program, job, options);
  if (execution.wrapperStatus == kCouldNotStart) throw Refusal("--gdb needs gdb; on Debian, apt install gdb");
  if (execution.report.refusal) throw Refusal(*execution.report.refusal);
  return execution.wrapperStatus;
}

}  // namespace mpisim
