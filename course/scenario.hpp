// Scenarios and exercises: programs, and what must be true of them. docs/testing.md gives the format.
#pragma once

#include <optional>
#include <string_view>

#include "course/output_match.hpp"
#include "simcore/job/job.hpp"

namespace mpisim {

// Paths are relative to the scenario's folder.
struct Recipe {
  std::vector<std::string> sources;
  std::vector<std::string> flags;
  std::string program;  // an executable, in place of sources

  bool operator==(const Recipe&) const = default;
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
  std::vector<std::string> textFiles;  // where `input` and `output` were read from
  Job job;                             // all but its ranks

  std::string verdict;            // empty if only the findings matter
  std::vector<Silence> findings;  // expected ones, named as silenced ones are
  std::optional<std::string> output;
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

  bool expectsFinding() const { return verdict != "ok" || !findings.empty(); }
  std::vector<std::string> filesRead() const;
};

struct Scenario {
  std::string path;
  std::string title;
  std::vector<std::string> submit;  // the files that a student hands in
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

// In quotes, for writing such a file.
std::string tomlString(const std::string& text);

}  // namespace mpisim
