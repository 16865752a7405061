#include "cli/workbench/folder_workbench.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "cli/launch.hpp"
#include "cli/lessons.hpp"
#include "cli/process.hpp"
#include "cli/workbench/make_build.hpp"
#include "cli/workbench/source_build.hpp"
#include "course/calls.hpp"
#include "course/languages.hpp"
#include "course/object_files.hpp"
#include "report/summary.hpp"
#include "report/text_report.hpp"
#include "report/words.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

using toolchain::Words;

constexpr std::size_t kLargestCollected = std::size_t{16} << 20;

class CurrentFolder {
 public:
  explicit CurrentFolder(const std::string& folder) : before_(open(".", O_PATH | O_CLOEXEC)) {
    if (chdir(folder.c_str()) != 0) throw Refusal("cannot enter the folder " + folder);
  }
  ~CurrentFolder() {
    [[maybe_unused]] const int failed = fchdir(before_);
    close(before_);
  }
  CurrentFolder(const CurrentFolder&) = delete;
  CurrentFolder& operator=(const CurrentFolder&) = delete;

 private:
  int before_;
};

Sighting sightingOf(const ReportedFinding& finding) {
  Sighting seen{.kind = kindName(finding.kind),
                .code = finding.code,
                .message = finding.message,
                .text = findingText(finding),
                .schedule = finding.schedule,
                .machine = finding.machine};
  for (const ReportedPlace& place : finding.places) {
    seen.spots.push_back(
        {place.where().file, place.where().line, ranksInWords(place.ranks) + " " + place.label});
  }
  return seen;
}

// For a program that was linked out of sight.
std::vector<Import> importsByFile(const Built& built) {
  std::vector<Import> imports;
  for (const Import& import : built.imports) {
    const std::size_t before = imports.size();
    for (const CallSite& site : built.callSites) {
      if (site.symbol == import.symbol) imports.push_back({site.file, site.symbol});
    }
    if (imports.size() == before) imports.push_back(import);
  }
  return imports;
}

}  // namespace

FolderWorkbench::FolderWorkbench(const std::string& folder, std::string scratch, Names names)
    : folder_(absolutePath(folder)), scratch_(std::move(scratch)), names_(names) {}

std::string FolderWorkbench::newFolder() const {
  std::string place = joinPaths(scratch_, "work-XXXXXX");
  if (mkdtemp(place.data()) == nullptr) throw Refusal("cannot create a folder in " + scratch_);
  return place;
}

std::string FolderWorkbench::copyOfFiles(const Case& tested) const {
  std::string copy = newFolder();
  for (const std::string& name : tested.programFiles()) {
    std::error_code error;
    makeFolders(folderOf(joinPaths(copy, name)));
    std::filesystem::copy_file(joinPaths(folder_, name), joinPaths(copy, name),
                               std::filesystem::copy_options::skip_existing, error);
    if (error) refuseFile("copy", name, error.value());
  }
  return copy;
}

Built FolderWorkbench::build(const Case& tested) {
  const Recipe& recipe = tested.recipe;
  if (isScript(recipe.mainFile())) return {.executable = joinPaths(folder_, recipe.mainFile())};
  if (!recipe.needsBuilding()) {
    Built built{.executable = Program({recipe.program}, folder_).executable()};
    for (const std::string& symbol : symbolsOf(built.executable).imported)
      built.imports.push_back({recipe.program, symbol});
    return built;
  }
  const bool hasMakefile = !recipe.makefile.empty();
  Built built = hasMakefile ? buildWithMake(recipe, folder_, copyOfFiles(tested), newFolder()) : Built{};
  const bool isMade = !built.executable.empty();
  if (!isMade && !recipe.sources.empty()) {
    // A Makefile may be right for the student's machine only.
    Built direct = buildFromSources(recipe, folder_, newFolder());
    direct.withoutMakefile = hasMakefile && !direct.executable.empty();
    if (direct.withoutMakefile)
      direct.messages =
          built.messages + "So the sources were compiled without the Makefile.\n" + direct.messages;
    if (direct.withoutMakefile || !hasMakefile) built = std::move(direct);
  }
  if (built.executable.empty()) return built;
  const CurrentFolder current(folder_);
  built.callSites = callSitesIn(built.executable);
  if (isMade) built.imports = importsByFile(built);
  return built;
}

Program FolderWorkbench::programFor(const Case& tested, const Built& built, const Trial& trial) const {
  return programIn(absolutePath(joinPaths(folder_, tested.workingFolder)), tested, built, trial);
}

Program FolderWorkbench::programIn(const std::string& folder, const Case& tested, const Built& built,
                                   const Trial& trial) {
  Words words = trial.arguments;
  words.insert(words.begin(), trial.name);
  return tested.recipe.needsBuilding() ? Program::builtFrom(words, folder, built.executable)
                                       : Program(words, folder);
}

Observation FolderWorkbench::observe(const Case& tested, const Built& built, const Trial& trial) {
  const CurrentFolder current(names_ == Names::FromOwnFolder ? folder_ : ".");
  Job job = trial.job;
  job.search.timeLimit = realTimeLimit(trial);
  // No other test may write the file, and none may be left from an earlier one.
  const std::string fresh = trial.collected.empty() ? "" : copyOfFiles(tested);
  const std::string collected = joinPaths(fresh, trial.collected);
  Execution execution =
      launch(fresh.empty() ? programFor(tested, built, trial) : programIn(fresh, tested, built, trial), job,
             {.output = OutputUse::Capture,
              .input = trial.input,
              .thenOwnInput = false,
              .timeLimit = job.search.timeLimit,
              .processorLimit = trial.job.search.timeLimit,
              .progress = false});
  const Report& report = execution.report;
  Observation seen{.verdict = report.verdict(),
                   .refusal = report.refusal.value_or(""),
                   .remarks = report.remarks,
                   .bound = boundInWords(report),
                   .standstill = report.standstill ? standstillText(*report.standstill, false) : "",
                   .printed = std::move(execution.output),
                   .errors = execution.errors.substr(0, kMostMessagesKept),
                   .outcome = std::move(execution.outcome)};
  if (!fresh.empty()) {
    // What is cut off is more than any expected file holds.
    if (isRegularFile(collected)) seen.collected = readStart(collected, kLargestCollected + 1);
    std::error_code ignored;
    std::filesystem::remove_all(fresh, ignored);
  }
  seen.outcome.findings.clear();
  seen.outcome.modules.clear();
  for (const ReportedFinding& finding : report.findings) {
    seen.findings.insert(&finding == report.firstFailure() ? seen.findings.begin() : seen.findings.end(),
                         sightingOf(finding));
  }
  return seen;
}

Vocabulary installedVocabulary() {
  Vocabulary vocabulary{.codes = knownCodes()};
  const std::string header = readFile(toolchain::Layout::ofRunningProgram().include() + "/mpi.h");
  for (const std::string_view line : linesOf(header)) {
    const std::size_t start = line.find(" PMPI_");
    if (start == std::string_view::npos) continue;
    vocabulary.calls.push_back(callNamedBy(line.substr(start + 1, line.find('(', start) - start - 1)));
  }
  return vocabulary;
}

}  // namespace mpisim
