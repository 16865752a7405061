#include "cli/workbench/folder_workbench.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "cli/launch.hpp"
#include "cli/lessons.hpp"
#include "cli/process.hpp"
#include "course/calls.hpp"
#include "report/summary.hpp"
#include "report/text_report.hpp"
#include "report/words.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

using toolchain::Language;
using toolchain::Words;

constexpr std::size_t kMostMessagesKept = 65536;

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

}  // namespace

FolderWorkbench::FolderWorkbench(const std::string& folder, std::string scratch, Names names)
    : folder_(absolutePath(folder)), scratch_(std::move(scratch)), names_(names) {}

// One source at a time, so that each one's calls are known.
Built FolderWorkbench::build(const Case& tested) {
  const Recipe& recipe = tested.recipe;
  Built built;
  const auto noteImports = [&built](const std::string& name, const std::string& path) {
    for (std::string& symbol : importedSymbols(path)) built.imports.push_back({name, std::move(symbol)});
  };
  if (recipe.sources.empty()) {
    built.executable = Program({recipe.program}, folder_).executable();
    noteImports(recipe.program, built.executable);
    return built;
  }
  std::string place = joinPaths(scratch_, "build-XXXXXX");
  if (mkdtemp(place.data()) == nullptr) throw Refusal("cannot create a folder in " + scratch_);
  const auto run = [&](Language language, Words words) {
    words.insert(words.end(), recipe.flags.begin(), recipe.flags.end());
    const Compilation compilation = runCompiler(toolchain::compilerCommand(language, words), folder_, place);
    built.messages += compilation.messages.substr(0, kMostMessagesKept);
    return compilation.succeeded;
  };
  std::set<Language> languages;
  Words objects;
  for (const std::string& source : recipe.sources) {
    const Language language = *toolchain::languageOf(source);
    languages.insert(language);
    objects.push_back(joinPaths(place, std::to_string(objects.size()) + "-" + stemOf(source) + ".o"));
    Words words = {"-c", source.starts_with('-') ? "./" + source : source, "-o", objects.back()};
    if (language == Language::Fortran) words.insert(words.end(), {"-w", "-J" + place});
    if (!run(language, words)) {
      try {
        requireReadableSource(joinPaths(folder_, source), source);
      } catch (const Refusal& refusal) {
        built.messages = refusal.what();
      }
      return built;
    }
    noteImports(source, objects.back());
  }
  const std::string executable = joinPaths(place, "program");
  objects.insert(objects.end(), {"-o", executable, "-lm"});
  if (languages.contains(Language::Cxx)) objects.emplace_back("-lstdc++");
  if (run(*languages.rbegin(), objects)) built.executable = executable;
  return built;
}

Program FolderWorkbench::programFor(const Case& tested, const Built& built, const Trial& trial) const {
  Words words = trial.arguments;
  words.insert(words.begin(), trial.name);
  const std::string folder = absolutePath(joinPaths(folder_, tested.workingFolder));
  return tested.recipe.sources.empty() ? Program(words, folder)
                                       : Program::builtFrom(words, folder, built.executable);
}

Observation FolderWorkbench::observe(const Case& tested, const Built& built, const Trial& trial) {
  const CurrentFolder current(names_ == Names::FromOwnFolder ? folder_ : ".");
  Job job = trial.job;
  job.search.timeLimit = realTimeLimit(trial);
  Execution execution = launch(programFor(tested, built, trial), job,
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
