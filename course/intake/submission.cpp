#include "course/intake/submission.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "course/intake/archive.hpp"
#include "course/intake/file_choice.hpp"
#include "course/languages.hpp"
#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kLargestOwnFile = std::size_t{32} << 20;
constexpr std::size_t kMostExtraBytes = std::size_t{16} << 20;

std::string extensionOf(const std::string& name) { return std::filesystem::path(name).extension(); }

bool isHeader(const std::string& name) {
  return isOneOf(extensionOf(name), {".h", ".hh", ".hpp", ".hxx", ".inc"});
}
bool isProse(const std::string& name) {
  return isOneOf(lowerCase(extensionOf(name)), {".pdf", ".doc", ".docx", ".odt", ".md", ".html", ".tex"});
}

// What the student's own machine compiled must not stand in for the sources.
bool isCompiled(const std::string& name, const std::string& content) {
  return content.starts_with("\177ELF") ||
         isOneOf(extensionOf(name), {".o", ".a", ".mod", ".gch", ".pyc", ".exe"});
}

bool isWithin(const Entry& entry, const std::string& folder) {
  return folder == "." || entry.name.starts_with(folder + "/");
}

// make takes a carriage return for part of a word.
std::string withPlainLineEnds(const std::string& text) {
  std::string plain;
  for (const std::string_view line : linesOf(text)) plain.append(line) += '\n';
  return plain;
}

class SubmissionReader {
 public:
  SubmissionReader(const Scenario& exercise, Entries entries)
      : exercise_(exercise), entries_(std::move(entries)), own_(ownFilesOf(exercise)) {}

  Submission read() {
    chooseWanted();
    findRoot();
    for (const auto& [wanted, entry] : chosen_) takeWanted(wanted, *entry);
    if (makefile_ != nullptr) take(*makefile_, "Makefile", withPlainLineEnds(contentOf(*makefile_)));
    takeExtras();
    for (const Entry& entry : entries_) {
      if (entry.kind == Entry::Kind::Unusable)
        submission_.obstacles.push_back(entry.name + " " + entry.obstacle);
    }
    Scenario& fitted = submission_.exercise = exercise_;
    fitted.submit.clear();
    for (const File& file : submission_.files) fitted.submit.push_back(file.name);
    for (Case& tested : fitted.cases) fit(tested);
    return std::move(submission_);
  }

 private:
  void chooseWanted() {
    std::optional<Refusal> lack;
    for (const std::string& wanted : exercise_.submit) {
      try {
        chosen_[wanted] = &chooseFile(exercise_, wanted, entries_);
      } catch (const Refusal& refusal) {
        if (!isSource(wanted)) throw;
        if (!lack) lack = refusal;
      }
    }
    const auto found =
        std::ranges::find_if(entries_, [this](const Entry& entry) { return buildsTheSources(entry); });
    if (found != entries_.end()) makefile_ = &*found;
    // A Makefile knows its sources.
    if (lack && makefile_ == nullptr) throw Refusal(*lack);
  }

  // One in a folder beside them is for something else, such as the report.
  bool buildsTheSources(const Entry& entry) const {
    if (!exercise_.freedoms.makefile || !isMakefile(entry)) return false;
    const std::string folder = folderOf(entry.name);
    const auto isOwnSource = [&folder](const Entry& other) {
      return isSource(other.name) && isWithin(other, folder);
    };
    return std::ranges::any_of(entries_, isOwnSource) && std::ranges::all_of(chosen_, [&](const auto& one) {
             return !isSource(one.first) || isWithin(*one.second, folder);
           });
  }

  bool liesInRoot(const Entry& entry) const { return isWithin(entry, root_); }
  std::string nameFromRoot(const Entry& entry) const {
    return entry.name.substr(root_ == "." ? 0 : root_.size() + 1);
  }

  // The folder that the student worked in.
  void findRoot() {
    if (makefile_ != nullptr) {
      root_ = folderOf(makefile_->name);
      return;
    }
    root_ = folderOf(chosen_.begin()->second->name);
    for (const Entry& entry : entries_) {
      const bool isCode = entry.kind == Entry::Kind::File && (isSource(entry.name) || isHeader(entry.name));
      while (isCode && !liesInRoot(entry)) root_ = folderOf(root_);
    }
  }

  void take(const Entry& entry, const std::string& name, std::string content) {
    taken_.insert(&entry);
    if (names_.insert(name).second) submission_.files.push_back({name, std::move(content)});
  }

  // Among a student's other files, code keeps its name, as those may refer to it.
  void takeWanted(const std::string& wanted, const Entry& entry) {
    const std::string language = languageNameOf(entry.name);
    const bool isTranslated = isSource(wanted) && language != languageNameOf(wanted) &&
                              isIn(exercise_.freedoms.languages, language);
    const bool worksAsNamed = isSource(wanted)
                                  ? isTranslated || language == languageNameOf(wanted)
                                  : isHeader(wanted) && fileNameOf(entry.name) == fileNameOf(wanted);
    const bool keepsName = worksAsNamed && (makefile_ != nullptr || !exercise_.freedoms.extraFiles.empty()) &&
                           liesInRoot(entry) && !isIn(own_, nameFromRoot(entry));
    std::filesystem::path name = keepsName ? nameFromRoot(entry) : wanted;
    if (isTranslated) name.replace_extension(extensionOf(entry.name));
    translated_ |= isTranslated;
    if (name.filename() != fileNameOf(entry.name))
      submission_.remarks.push_back(entry.name + " was graded as " + name.string());
    take(entry, renamed_[wanted] = name, contentOf(entry));
  }

  // Of an earlier run, which must not pass for that of this one.
  bool isResult(const std::string& name) const {
    return std::ranges::any_of(exercise_.cases, [&name](const Case& tested) {
      return tested.written && std::filesystem::path(tested.written->name).lexically_normal() == name;
    });
  }

  bool isAllowedExtra(const Entry& entry) const {
    const auto fits = [&entry](const std::string& pattern) {
      return fnmatch(pattern.c_str(), fileNameOf(entry.name).c_str(), FNM_CASEFOLD) == 0;
    };
    return entry.kind == Entry::Kind::File && !taken_.contains(&entry) && liesInRoot(entry) &&
           !isProse(entry.name) && !isIn(own_, nameFromRoot(entry)) && !isResult(nameFromRoot(entry)) &&
           !names_.contains(nameFromRoot(entry)) && std::ranges::any_of(exercise_.freedoms.extraFiles, fits);
  }

  void takeExtras() {
    std::size_t bytes = 0;
    for (const Entry& entry : entries_) {
      if (!isAllowedExtra(entry)) continue;
      const bool fits = isSmallEnough(entry) && bytes < kMostExtraBytes;
      std::string content = fits ? contentOf(entry) : "";
      if (isCompiled(entry.name, content)) continue;
      if (!fits) {
        submission_.obstacles.push_back(entry.name + " is past the limits on size");
        continue;
      }
      bytes += content.size();
      take(entry, extras_.emplace_back(nameFromRoot(entry)), std::move(content));
    }
  }

  bool isCompiledExtra(const std::string& name) const {
    const std::string language = languageNameOf(name);
    const auto isAlike = [&language](const std::string& other) { return languageNameOf(other) == language; };
    return isSource(name) && !isScript(name) &&
           (isIn(exercise_.freedoms.languages, language) || std::ranges::any_of(exercise_.submit, isAlike));
  }

  // The student's names in place of the exercise's, without the files that only a Makefile knows.
  void rename(std::vector<std::string>& names) const {
    std::erase_if(names, [this](const std::string& name) {
      return isIn(exercise_.submit, name) && !renamed_.contains(name);
    });
    for (std::string& name : names) {
      if (renamed_.contains(name)) name = renamed_.at(name);
    }
  }

  void fit(Case& tested) const {
    Recipe& recipe = tested.recipe;
    if (makefile_ != nullptr) {
      recipe.makefile = "Makefile";
      recipe.target = stemOf(recipe.sources.back());
    }
    rename(recipe.sources);
    rename(tested.files);
    if (translated_)
      std::erase_if(recipe.flags, [](const std::string& flag) { return flag.starts_with("-std="); });
    std::set<std::string> folders;
    for (const File& file : submission_.files) {
      if (!isIn(recipe.sources, file.name)) tested.files.push_back(file.name);
      if (folderOf(file.name) == "." || exercise_.freedoms.extraFiles.empty()) continue;
      folders.insert(".");
      if (isHeader(file.name)) folders.insert(folderOf(file.name));
    }
    for (const std::string& folder : folders) recipe.includeFolders.push_back(folder);
    for (const std::string& name : extras_) {
      if (isCompiledExtra(name)) recipe.extraSources.push_back(name);
    }
  }

  const Scenario& exercise_;
  Entries entries_;
  std::vector<std::string> own_;
  const Entry* makefile_ = nullptr;
  std::map<std::string, const Entry*> chosen_;  // these two by the exercise's names
  std::map<std::string, std::string> renamed_;
  std::string root_;
  std::set<const Entry*> taken_;
  std::set<std::string> names_;
  std::vector<std::string> extras_;
  bool translated_ = false;
  Submission submission_;
};

}  // namespace

void requireExercise(const Scenario& exercise) {
  const auto refuse = [&exercise](int line, const std::string& why) {
    throw Refusal(exercise.path + ":" + std::to_string(line) + ": " + why);
  };
  if (exercise.submit.empty())
    refuse(1, R"(name the files that students hand in, as in: submit = ["ring.c"])");
  for (const Case& tested : exercise.cases) {
    if (tested.recipe.sources.empty()) refuse(tested.line, "an exercise needs sources, not a program");
    if (tested.workingFolder != ".") refuse(tested.line, "an exercise has no working_folder");
    std::vector<std::string> paths = tested.programFiles();
    paths.insert(paths.end(), exercise.submit.begin(), exercise.submit.end());
    for (const std::string& path : paths) {
      if (leavesFolder(path))
        refuse(tested.line, path + " must be a relative path within the exercise's folder");
    }
  }
}

Submission readSubmission(const Scenario& exercise, const HandIn& handIn, const std::string& store) {
  Entries entries = handIn.entries;
  if (handIn.student.site == Site::Canvas) dropUploadNumbers(entries, exercise.submit);
  return SubmissionReader(exercise, expand(std::move(entries), store)).read();
}

HandIn handInBeside(const Scenario& exercise) {
  HandIn handIn;
  for (const std::string& name : listFolder(folderOf(exercise.path))) {
    const Entry entry = entryAt(absolutePath(exercise.locate(name)), name);
    const auto leadsToWanted = [&name](const std::string& wanted) { return wanted.starts_with(name + "/"); };
    const bool isWork =
        entry.kind == Entry::Kind::Folder
            ? isOneOf(name, {"src", "include"}) || std::ranges::any_of(exercise.submit, leadsToWanted)
            : !isClutter(name) && !isArchiveName(name);
    if (isWork) handIn.entries.push_back(entry);
  }
  return handIn;
}

Files filesFor(const Scenario& exercise, const Case& tested, Files submitted) {
  std::set<std::string> present;
  for (const File& file : submitted) present.insert(file.name);
  for (const std::string& path : tested.programFiles()) {
    if (present.insert(path).second)
      submitted.push_back({path, readFile(exercise.locate(path), kLargestOwnFile)});
  }
  return submitted;
}

std::string suspectWordIn(const Files& files) {
  for (const File& file : files) {
    for (const char* word : {" asm(", " asm (", " asm volatile", "__asm", "syscall", "dlsym", "/proc/",
                             "mpisim_executed", "#line", "ctypes"}) {
      if (file.content.find(word) != std::string::npos) return word;
    }
  }
  return "";
}

void writeFiles(const Files& files, const std::string& folder) {
  for (const File& file : files) {
    try {
      makeFolders(folderOf(joinPaths(folder, file.name)));
      writeFile(joinPaths(folder, file.name), file.content);
    } catch (const Refusal&) {
      // Without the folder, whose name differs from run to run.
      refuseFile("store", file.name);
    }
  }
}

void writeSubmission(const Submission& submission, const std::string& folder) {
  writeFiles(filesFor(submission.exercise, {.files = ownFilesOf(submission.exercise)}, submission.files),
             folder);
}

}  // namespace mpisim
