// Scenarios and exercises: programs, and what must be true of them. docs/testing.md gives the format.
#pragma once

#include <optional>
#include <string_view>

#include "course/output_match.hpp"
#include "simcore/job/job.hpp"

namespace mpisim {

inline bool isIn(const std::vector<std::string>& texts, const std::string& text) {
  return std::find(texts.begin(), texts.end(), text) != texts.end();
}

// Paths are relative to the scenario's folder.
struct Recipe {
  std::vector<std::string> sources;
  std::vector<std::string> flags;
  std::string program;  // an executable, in place of sources
  // These four are a submission's. An extra source is linked only if the program needs it.
  std::vector<std::string> extraSources;
  std::vector<std::string> includeFolders;
  std::string makefile;
  std::string target;  // the program that is meant, if the Makefile builds several

  // What reports call the program.
  std::string mainFile() const;
  bool needsBuilding() const;
  bool operator==(const Recipe&) const = default;
};

struct File {
  std::string name;  // relative
  std::string content;
};

// One value for each rank count of its case; empty for no limit.
using Limit = std::vector<double>;

struct Case {
  std::string name;
  int line = 1;
  Recipe recipe;
  std::vector<std::string> files;  // headers and data that the program needs beside it
  std::string workingFolder = ".";
  std::vector<int> ranks;
  std::vector<std::string> arguments;
  std::string input;
  std::string inputFile;
  std::vector<std::string> textFiles;  // where `input`, `output` and `written` were read from
  Job job;                             // all but its ranks

  std::string verdict;            // empty if only the findings matter
  std::vector<Silence> findings;  // expected ones, named as silenced ones are
  std::optional<std::string> output;
  std::optional<File> written;
  OutputRules outputRules;
  std::vector<std::string> schedules;
  std::vector<std::string> forbidden;
  std::vector<std::string> required;
  Limit mostMessages;
  Limit mostBytes;
  Limit mostSeconds;
  Limit leastSpeedup;
  int speedupFrom = 1;

  double points = 1;
  bool hidden = false;
  bool buildIsSecret = false;  // it is hidden, and has sources, flags or files of its own

  bool expectsFinding() const { return verdict != "ok" || !findings.empty(); }
  // All that the program may see.
  std::vector<std::string> programFiles() const;
  std::vector<std::string> filesRead() const;
};

// What a student may hand in beyond, or in place of, the files that an exercise names.
struct Freedoms {
  std::vector<std::string> extraFiles;  // patterns of names, with *
  bool makefile = false;
  std::vector<std::string> languages;

  bool any() const { return !extraFiles.empty() || makefile || !languages.empty(); }
};

struct Scenario {
  std::string path;
  std::string title;
  std::vector<std::string> submit;  // the files that a student hands in
  Freedoms freedoms;
  std::vector<Case> cases;

  // A path from the file, as seen from the current folder.
  std::string locate(const std::string& relative) const;
};

// The names that a file may use. An empty list allows any.
struct Vocabulary {
  std::vector<std::string> codes;
  std::vector<std::string> calls;
};

// Throws Refusal, which starts with the path and the line.
Scenario parseScenario(std::string_view text, const std::string& path, const Vocabulary& vocabulary);
Scenario loadScenario(const std::string& path, const Vocabulary& vocabulary);

// Absolute, or with a ".." in it.
bool leavesFolder(const std::string& path);

// In quotes, for writing such a file.
std::string tomlString(const std::string& text);

}  // namespace mpisim
