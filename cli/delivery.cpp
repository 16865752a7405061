#include "cli/delivery.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "report/json_report.hpp"
#include "report/text_report.hpp"
#include "support/refusal.hpp"
#include "toolchain/uncounted.hpp"

namespace mpisim {
namespace {

// As on a terminal, or after 2>&1.
bool streamsAreJoined() {
  struct stat output {};
  struct stat errors {};
  return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
         output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

}  // namespace

void Delivery::declare(Options& options) {
  options.group("Output");
  options.text("--json", json_.path, "FILE", "Write the report as JSON; - is standard output");
  pictures_.declare(options);
  options.text("--schedule-dir", scheduleFolder_, "FOLDER",
               "Where to save schedules (default: mpisim-schedules)");
  options.flag("-q,--quiet", quiet, "Print nothing but findings");
}

Execution Delivery::perform(const Program& program, const Job& job, LaunchOptions options) {
  checkFiles(program, job);
  options.outlivesReader = json_.wanted();
  pictures_.prepare(job, options);
  Execution execution = launch(program, job, options);
  execution.report.remarks.insert(execution.report.remarks.end(), remarks.begin(), remarks.end());
  if (job.mode == Mode::Run && !quiet) {
    std::ranges::copy(toolchain::remarksOnComputation(program.executable()),
                      std::back_inserter(execution.report.remarks));
  }
  if (job.mode == Mode::Check && program.linkage().isPrebuilt && execution.report.findings.empty()) {
    execution.report.remarks.push_back(
        program.name() +
        " was not built with mpisim's compilers, so its loads and stores were not watched: "
        "a use of a pending buffer, or a race on memory, may have gone unseen");
  }
  outputMidLine_ = execution.outputMidLine;
  saveSchedules(program, job, execution);
  if (json_.wanted()) json_.write(reportJson(execution.report));
  pictures_.write(program, job, execution);
  return execution;
}

int Delivery::conclude(const Report& report) const {
  const bool colour = wantsColour(STDERR_FILENO);
  const std::string text = quiet && report.exitStatus() != kExitIncomplete ? findingsText(report, colour)
                                                                           : reportText(report, colour);
  if (!text.empty() && outputMidLine_ && streamsAreJoined()) tell("\n");
  tell(text);
  return report.exitStatus();
}

void Delivery::checkFiles(const Program& program, const Job& job) const {
  std::vector<OutputFile> outputs = pictures_.outputs();
  outputs.insert(outputs.begin(), json_);
  std::vector<std::string> inputs = program.possibleInputs(job.hardware);
  inputs.push_back(replayed);
  checkOutputs(outputs, inputs, replayed.empty() ? scheduleFolder_ : "");
}

void Delivery::saveSchedules(const Program& program, const Job& job, Execution& execution) const {
  Report& report = execution.report;
  const auto save = [&](const ReportedFinding& finding, const Schedule& schedule, Machine machine,
                        const std::string& suffix) {
    ScheduleFile file = scheduleFileFor(program, job, schedule, machine, execution.input);
    file.title = std::string(kindName(finding.kind)) + "[" + finding.code + "]" + suffix;
    return saveSchedule(file, scheduleFolder_, stemOf(program.name()) + "-" + finding.code + suffix);
  };
  try {
    for (ReportedFinding& finding : report.findings) {
      // A warning that any execution shows is not worth a file in the user's folder.
      const bool plain = !report.fails(finding) && finding.choices.empty() && !finding.contrast &&
                         report.coverage != Coverage::OutOfTime;
      if (!replayed.empty()) {
        finding.replay = replayed;
      } else if (!plain) {
        finding.replay = save(finding, finding.schedule, finding.machine, "");
        if (finding.contrast) finding.contrastReplay = save(finding, *finding.contrast, {}, "-contrast");
      }
    }
  } catch (const Refusal& refusal) {
    report.remarks.push_back(std::string("no schedule was saved (") + refusal.what() +
                             "); --schedule-dir names another folder");
  }
}

}  // namespace mpisim
