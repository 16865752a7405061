#include "course/submission.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "support/files.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kLargestSubmittedFile = std::size_t{4} << 20;
constexpr std::size_t kLargestOwnFile = std::size_t{32} << 20;
constexpr std::size_t kMostEntries = 10'000;

using Paths = std::vector<std::string>;

mode_t typeOf(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

// Relative to the folder, nearest first.
Paths plainFilesIn(const std::string& folder) {
  Paths files;
  Paths folders = {"."};
  for (std::size_t i = 0; i < folders.size(); ++i) {
    for (const std::string& name : listFolder(joinPaths(folder, folders[i]))) {
      const std::string relative = joinPaths(folders[i], name);
      const mode_t type = isClutter(name) ? 0 : typeOf(joinPaths(folder, relative));
      if (type == S_IFDIR || type == S_IFREG) (type == S_IFDIR ? folders : files).push_back(relative);
      if (files.size() + folders.size() > kMostEntries)
        throw Refusal("the submission holds over 10,000 files");
    }
  }
  return files;
}

// Upload sites rename files and archivers add folders, so the exact path is only the first choice.
std::string pick(const std::string& wanted, const Paths& files, bool onlyOneWanted) {
  if (std::count(files.begin(), files.end(), wanted) > 0) return wanted;
  Paths sameName;
  Paths sameLanguage;
  for (const std::string& file : files) {
    if (lowerCase(fileNameOf(file)) == lowerCase(fileNameOf(wanted))) sameName.push_back(file);
    const auto language = toolchain::languageOf(file);
    if (onlyOneWanted && language && language == toolchain::languageOf(wanted)) sameLanguage.push_back(file);
  }
  const Paths& candidates = sameName.empty() ? sameLanguage : sameName;
  if (candidates.size() == 1) return candidates[0];
  if (candidates.size() > 1) {
    throw Refusal("it is not clear whether " + candidates[0] + " or " + candidates[1] + " is meant as " +
                  wanted);
  }
  const bool packed = std::any_of(files.begin(), files.end(), [](const std::string& file) {
    const std::string name = lowerCase(file);
    return name.ends_with(".zip") || name.ends_with(".tar") || name.ends_with("gz");
  });
  throw Refusal("the submission has no file " + wanted + (packed ? "; archives must be unpacked first" : ""));
}

Paths pathsOf(const Case& tested) {
  Paths paths = tested.recipe.sources;
  paths.insert(paths.end(), tested.files.begin(), tested.files.end());
  return paths;
}

}  // namespace

bool isClutter(const std::string& name) {
  return name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db" || name == "desktop.ini";
}

void requireExercise(const Scenario& exercise) {
  const auto refuse = [&exercise](int line, const std::string& why) {
    throw Refusal(exercise.path + ":" + std::to_string(line) + ": " + why);
  };
  if (exercise.submit.empty())
    refuse(1, R"(name the files that students hand in, as in: submit = ["ring.c"])");
  for (const Case& tested : exercise.cases) {
    if (tested.recipe.sources.empty()) refuse(tested.line, "an exercise needs sources, not a program");
    if (tested.workingFolder != ".") refuse(tested.line, "an exercise has no working_folder");
    Paths paths = pathsOf(tested);
    paths.insert(paths.end(), exercise.submit.begin(), exercise.submit.end());
    for (const std::string& path : paths) {
      if (path.starts_with('/') || ("/" + path).find("/../") != std::string::npos) {
        refuse(tested.line, path + " must be a relative path within the exercise's folder");
      }
    }
  }
}

Files readSubmission(const Scenario& exercise, const std::string& path) {
  const mode_t type = typeOf(path);
  if (type == 0) throw Refusal("there is no submission " + path);
  if (type != S_IFDIR && type != S_IFREG)
    throw Refusal("the submission is a link or a device, not a file or a folder");
  const std::string folder = type == S_IFDIR ? path : folderOf(path);
  const Paths present = type == S_IFDIR ? plainFilesIn(path) : Paths{fileNameOf(path)};
  Files files;
  for (const std::string& wanted : exercise.submit) {
    const std::string found = joinPaths(folder, pick(wanted, present, exercise.submit.size() == 1));
    files.push_back({wanted, readFile(found, kLargestSubmittedFile)});
  }
  return files;
}

Files filesFor(const Scenario& exercise, const Case& tested, Files submitted) {
  for (const std::string& path : pathsOf(tested)) {
    if (std::any_of(submitted.begin(), submitted.end(), [&](const File& file) { return file.name == path; }))
      continue;
    submitted.push_back({path, readFile(exercise.locate(path), kLargestOwnFile)});
  }
  return submitted;
}

std::string suspectWordIn(const Files& files) {
  for (const File& file : files) {
    for (const char* word :
         {" asm(", " asm (", " asm volatile", "__asm", "syscall", "dlsym", "/proc/", "mpisim_executed"}) {
      if (file.content.find(word) != std::string::npos) return word;
    }
  }
  return "";
}

void writeFiles(const Files& files, const std::string& folder) {
  for (const File& file : files) {
    makeFolders(folderOf(joinPaths(folder, file.name)));
    writeFile(joinPaths(folder, file.name), file.content);
  }
}

}  // namespace mpisim
