#include "cli/gdb.hpp"

#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/layout.hpp"

namespace mpisim {

int debugInGdb(const Program& program, const ScheduleFile& file) {
  constexpr int kCouldNotStart = 127;
  Job job = file.job;
  job.underDebugger = true;
  LaunchOptions options = replayOptions(file);
  const std::string commands = toolchain::Layout::ofRunningProgram().share() + "/commands.gdb";
  options.wrapper = {"gdb", "--quiet", "--command", commands};
  if (!program.linkage().environment.empty()) {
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
