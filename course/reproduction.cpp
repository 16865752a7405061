#include "course/reproduction.hpp"

#include <fmt/core.h>

#include "report/schedule_file.hpp"
#include "report/text_report.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

std::string optionsOf(const Job& job) {
  std::string options = fmt::format(" -n {}", job.ranks);
  if (job.mode == Mode::Run) {
    for (const auto& [key, value] : kHardwareTexts) {
      if (!(job.hardware.*value).empty())
        options += fmt::format(" --{} {}", key, shellWord(job.hardware.*value));
    }
    if (job.hardware.cores != 0) options += fmt::format(" --cores {}", job.hardware.cores);
    if (job.seed != 0) options += fmt::format(" --seed {}", job.seed);
  } else if (job.search.budget != 0) {
    options += fmt::format(" --budget {}", static_cast<double>(job.search.budget) / kDefaultBudget);
  }
  if (job.strict) options += " --strict";
  if (job.assumesBuffering) options += " --assume-buffering";
  for (const Silence& silence : job.silenced) options += " --silence " + shellWord(silenceText(silence));
  if (job.spinLimit != 0) options += fmt::format(" --spin-limit {}", job.spinLimit);
  return options;
}

// Empty if the job has a layout of ranks that only a schedule can state.
std::string commandOf(const Trial& trial, const Case& tested, const std::string& program) {
  const HardwareOptions& hardware = trial.job.hardware;
  const bool timed = trial.job.mode == Mode::Run;
  if (hardware.ranksPerNode != 0 || (timed ? !hardware.hosts.empty() : hardware.cores != 0)) return "";
  std::string command =
      (timed ? "mpisim run" : "mpisim check") + optionsOf(trial.job) + " " + shellWord(program);
  for (const std::string& argument : trial.arguments) command += " " + shellWord(argument);
  if (trial.input.empty()) return command;
  if (!tested.inputFile.empty() && trial.input == tested.input)
    return command + " < " + shellWord(tested.inputFile);
  std::string feeder = R"(printf '%s\n')";
  for (const std::string_view line : linesOf(trial.input)) feeder += " " + shellWord(std::string(line));
  return feeder + " | " + command;
}

}  // namespace

bool hasSchedule(const TestResult& result) {
  return result.evidence && (!result.evidenceTitle.empty() || result.evidence->job.mode != Mode::Check);
}

std::string reproductionOf(const TestResult& result, const Case& tested, const Built& built,
                           const std::string& scheduleName) {
  const Trial& trial = *result.evidence;
  const std::string command = commandOf(trial, tested, built.product.empty() ? trial.name : built.product);
  const std::string building = built.command.empty() ? "" : "  " + built.command + "\n";
  if (!hasSchedule(result))
    return command.empty() ? "" : "To see it happen again:\n" + building + "  " + command + "\n";
  std::string text = "To see it happen again, save " + scheduleName + " beside your files, and run:\n" +
                     building + "  " + replayCommand(scheduleName) + "\n";
  if (!command.empty()) text += "The command of this case is:\n  " + command + "\n";
  if (isOneOf(result.rule, {"wrong-output", "wrong-file", "over-limit"}))
    text += "mpisim may say ok, as it is not told what the case expects: compare the result yourself.\n";
  return text;
}

}  // namespace mpisim
