// mpisim scenario: a finding's saved schedule becomes a test.
#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/launch.hpp"
#include "cli/outputs.hpp"
#include "cli/replayed_program.hpp"
#include "course/scenario.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

constexpr const char* kScheduleName = "failure.schedule";
constexpr const char* kInputName = "input.txt";

std::string listOf(const std::vector<std::string>& texts) {
  std::string list;
  for (const std::string& text : texts) list += (list.empty() ? "" : ", ") + tomlString(text);
  return "[" + list + "]";
}

class MakeScenario : public Command {
  void declare(Options& options) override {
    options.text("SCHEDULE", schedule_, "", "The schedule that a finding's report names");
    options.text("FOLDER", folder_, "", "Where the scenario goes; it is created");
    options.flag("--expect-finding", expectFinding_,
                 "Pass while the program shows the finding, not once it is repaired");
  }

  int execute() override {
    const OutputFile scenario = outputNamed("scenario.toml");
    const OutputFile schedule = outputNamed(kScheduleName);
    const OutputFile input = outputNamed(kInputName);
    checkOutputs({scenario, schedule, input}, {schedule_});
    ScheduleFile file = loadSchedule(schedule_);
    if (!file.input)
      throw Refusal(schedule_ + " does not hold the program's input, which was too long to keep");
    const ReplayedProgram replayed = findProgram(file, schedule_);
    if (!replayed.doubts.empty()) announce(replayed);
    const Program& program = replayed.program;
    LaunchOptions options = replayOptions(file);
    options.output = OutputUse::Discard;
    const Report report = launch(program, file.job, options).report;
    const ReportedFinding* finding = report.firstFailure();
    if (finding == nullptr && !report.findings.empty()) finding = &report.findings.front();
    if (finding == nullptr && expectFinding_)
      throw Refusal(schedule_ + " shows no finding" + (report.refusal ? ": " + *report.refusal : ""));

    if (finding != nullptr) file.title = fmt::format("{}[{}]", kindName(finding->kind), finding->code);
    const std::string text = textOf(file, program, finding);
    schedule.write(scheduleTextAt(file, schedule.path));
    if (!file.input->empty()) input.write(*file.input);
    scenario.write(text);
    tell(fmt::format("mpisim: wrote {}; {}:\n  mpisim test {}\n", harmless(scenario.path),
                     expectFinding_       ? "it passes while the program shows the finding"
                     : finding != nullptr ? "it fails until the program is repaired"
                                          : "the schedule shows no finding now",
                     shellWord(folder_)));
    return kExitOk;
  }

  OutputFile outputNamed(const char* name) const {
    const OutputKind none{"to be replaced", [](const std::string&) { return false; }};
    return {"FOLDER", none, joinPaths(folder_, name), true};
  }

  std::string textOf(const ScheduleFile& file, const Program& program, const ReportedFinding* finding) const {
    const Job& job = file.job;
    std::string text = finding != nullptr ? "# " + file.title + ": " + harmless(finding->message) + "\n" : "";
    const auto add = [&text](const char* key, const std::string& value) {
      text += fmt::format("{} = {}\n", key, value);
    };
    add("version", "1");
    const std::string programPath = relativePath(program.file(), folder_);
    if (toolchain::languageOf(programPath)) {
      add("sources", listOf({programPath}));
    } else {
      add("program", tomlString(programPath));
    }
    add("working_folder", tomlString(relativePath(file.folder, folder_)));
    add("ranks", std::to_string(job.ranks));
    if (!file.arguments.empty()) add("arguments", listOf(file.arguments));
    if (!file.input->empty()) add("stdin_file", tomlString(kInputName));
    if (job.mode == Mode::Run) add("mode", tomlString("run"));
    if (job.seed != 0) add("seed", job.seed >> 63 == 0 ? std::to_string(job.seed) : "1");
    HardwareOptions hardware = job.hardware;
    for (std::string* path : {&hardware.platform, &hardware.hostfile}) {
      const std::string old = joinPaths(file.folder, *path);
      if (isRegularFile(old)) *path = relativePath(old, folder_);
    }
    for (const auto& [key, value] : kHardwareTexts) {
      if (!(hardware.*value).empty()) add(key, tomlString(hardware.*value));
    }
    if (hardware.cores != 0) add("cores", std::to_string(hardware.cores));
    if (hardware.ranksPerNode != 0) add("ranks_per_node", std::to_string(hardware.ranksPerNode));
    if (job.spinLimit != 0) add("spin_limit", std::to_string(job.spinLimit));
    if (job.assumesBuffering) add("assume_buffering", "true");
    std::vector<std::string> silenced;
    silenced.reserve(job.silenced.size());
    for (const Silence& silence : job.silenced) silenced.push_back(silenceText(silence));
    if (!silenced.empty()) add("silence", listOf(silenced));
    // A warning would not fail the test by itself.
    const bool warning = finding != nullptr && finding->kind == FindingKind::Warning;
    if (job.strict || (warning && !expectFinding_)) add("strict", "true");
    add("verdict", tomlString(expectFinding_ ? kindName(finding->kind) : "ok"));
    if (expectFinding_) add("finding", tomlString(finding->code));
    add("schedules", listOf({kScheduleName}));
    return text;
  }

  std::string schedule_;
  std::string folder_;
  bool expectFinding_ = false;
};

const CommandEntry scenarioEntry(
    {.name = "scenario",
     .position = 61,
     .summary = "Turn a finding into a test that keeps it from coming back",
     .examples = "mpisim scenario mpisim-schedules/ring-send-needs-buffering.schedule tests/ring\n"
                 "mpisim scenario --expect-finding failure.schedule examples/race"},
    make<MakeScenario>);

}  // namespace
}  // namespace mpisim
