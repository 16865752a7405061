#include "cli/replayed_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/command.hpp"
#include "cli/kept_variables.hpp"
#include "cli/process.hpp"
#include "cli/python.hpp"
#include "platforms/presets.hpp"
#include "support/files.hpp"
#include "support/processor.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// A file, as it is named from the folder in which the program would run.
struct Whereabouts {
  std::string folder;
  std::string name;

  std::string path() const { return joinPaths(folder, name); }
};

// "/a/b/c" gives "a/b/c", "b/c" and "c".
std::vector<std::string> endingsOf(const std::string& path) {
  std::vector<std::string> endings;
  for (std::string_view rest = path; !rest.empty();) {
    if (!rest.starts_with('/') && !rest.starts_with("../")) endings.emplace_back(rest);
    rest.remove_prefix(std::min(rest.find('/'), rest.size() - 1) + 1);
  }
  return endings;
}

class Search {
 public:
  Search(const ScheduleFile& file, const std::string& path)
      : file_(file), home_(displayPath(folderOf(absolutePath(path)))) {}

  // An absolute path into the folder where the program ran follows that folder when it moves.
  std::string afterMove(const std::string& name) const {
    const std::string& origin = file_.origin;
    if (origin.empty() || !name.starts_with('/') || origin == absolutePath(file_.folder)) return name;
    const std::string relative = std::filesystem::path(name).lexically_normal().lexically_relative(origin);
    const bool stayed = relative.starts_with("../") && pathExists(name);
    return !stayed && pathExists(joinPaths(file_.folder, relative)) ? relative : name;
  }

  Whereabouts recorded(const std::string& name) const {
    return {pathExists(file_.folder) ? file_.folder : home_, afterMove(name)};
  }

  // The files that the schedule may mean by `name`, the likeliest first.
  std::vector<Whereabouts> candidates(const std::string& name) const {
    std::vector<Whereabouts> found;
    const auto add = [&found](const Whereabouts& place) {
      const auto same = [&place](const Whereabouts& other) { return isSameFile(other.path(), place.path()); };
      if (isRegularFile(place.path()) && std::none_of(found.begin(), found.end(), same))
        found.push_back(place);
    };
    const auto addBelow = [&](const std::string& folder) {
      for (const std::string& ending : endingsOf(name)) add({folder, ending});
    };
    // What lies in the schedule's own folder has travelled with it.
    if (liesIn(recorded(name).path(), home_)) add(recorded(name));
    addBelow(home_);
    add(recorded(name));
    addBelow(file_.folder);
    addBelow(".");
    return found;
  }

  std::optional<Whereabouts> program() const {
    const std::vector<Whereabouts> found = candidates(file_.program);
    const bool isCommand = found.empty() && !programsAlongPath(file_.program).empty();
    if (isCommand) return Whereabouts{pathExists(file_.folder) ? file_.folder : home_, file_.program};
    if (found.empty()) return std::nullopt;
    const auto unchanged = std::find_if(found.begin(), found.end(), [this](const Whereabouts& place) {
      return fingerprintOfProgram(place.path()) == file_.fingerprint;
    });
    const Whereabouts& best = unchanged != found.end() ? *unchanged : found.front();
    // Of two equal copies, the original has the program's other files around it.
    const Whereabouts original = recorded(file_.program);
    const bool equal = isRegularFile(original.path()) &&
                       fingerprintOfProgram(original.path()) == fingerprintOfProgram(best.path());
    return equal ? original : best;
  }

  // The name of a platform file or a hostfile for a program that runs in `folder`.
  std::string companion(const std::string& name, const std::string& folder) const {
    if (name.empty() || findPreset(name) != nullptr) return name;
    if (isRegularFile(joinPaths(folder, afterMove(name)))) return afterMove(name);
    const std::vector<Whereabouts> found = candidates(name);
    return found.empty() ? name : relativePath(found.front().path(), folder);
  }

  std::vector<std::string> doubtsAbout(const Program& program) const {
    std::vector<std::string> doubts;
    const std::string shown = displayPath(program.file());
    const std::string original = recorded(file_.program).path();
    if (!file_.fingerprint.empty() && file_.fingerprint != program.fingerprint()) {
      doubts.push_back(shown +
                       " is not the program that this schedule was saved from: it has been changed since, or "
                       "is another program. The result speaks only for this one");
    } else if (file_.fingerprint.empty() && !isSameFile(original, program.file())) {
      doubts.push_back(
          fmt::format("the schedule names {}, and has no fingerprint to tell whether {} is that program",
                      displayPath(original), shown));
    }
    for (const Whereabouts& other : candidates(file_.program)) {
      const bool expected = isSameFile(other.path(), original) || other.folder == home_;
      const bool settled = isSameFile(original, program.file()) && liesIn(original, home_);
      if (!expected || settled || fingerprintOfProgram(other.path()) == program.fingerprint()) continue;
      doubts.push_back(fmt::format("{} differs from {}, and was not run; --program chooses it",
                                   displayPath(other.path()), shown));
    }
    return doubts;
  }

 private:
  const ScheduleFile& file_;
  std::string home_;  // the folder of the schedule file
};

}  // namespace

ReplayedProgram findProgram(ScheduleFile& file, const std::string& path, const std::string& replacement) {
  const ScheduleFile saved = file;
  const Search search(saved, path);
  std::optional<Whereabouts> place = search.program();
  if (!replacement.empty()) {
    const std::string folder = place ? place->folder : ".";
    place = {folder, folder == "." ? replacement : absolutePath(replacement)};
  } else if (!place) {
    throw Refusal("cannot find the schedule's program " +
                  displayPath(joinPaths(saved.folder, saved.program)) +
                  "; put it beside the schedule, or name it with --program");
  }
  setKeptVariables(file.variables);
  file.folder = place->folder;
  file.program = place->name;
  for (std::string* name : {&file.job.hardware.platform, &file.job.hardware.hostfile})
    *name = search.companion(*name, file.folder);
  for (std::string& argument : file.arguments) {
    if (file.folder == saved.folder && argument.starts_with(saved.origin + "/"))
      argument = search.afterMove(argument);
  }
  std::vector<std::string> words = file.arguments;
  words.insert(words.begin(), file.program);
  // On another machine, its own interpreter will do.
  const bool hasInterpreter = !file.interpreter.empty() && isScript(file.program) &&
                              (isRegularFile(joinPaths(file.folder, file.interpreter[0])) ||
                               !programsAlongPath(file.interpreter[0]).empty());
  if (hasInterpreter) words.insert(words.begin(), file.interpreter.begin(), file.interpreter.end());
  ReplayedProgram replayed{Program(words, file.folder)};
  file.fingerprint = replayed.program.fingerprint();
  if (replacement.empty()) replayed.doubts = search.doubtsAbout(replayed.program);
  if (!file.processor.empty() && file.processor != kProcessorName) {
    replayed.doubts.push_back(
        fmt::format("this run was saved on {}, whose instructions differ. Its steps are followed, but what "
                    "simulated time "
                    "alone decided may go another way here; a schedule from `check` leaves nothing to time",
                    file.processor));
  }
  return replayed;
}

void announce(const ReplayedProgram& replayed) {
  tell("mpisim: replaying with " + harmless(displayPath(replayed.program.file())) + "\n");
  for (const std::string& doubt : replayed.doubts) tell("mpisim: note: " + harmless(doubt) + "\n");
}

}  // namespace mpisim
