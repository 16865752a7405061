// Where a program is compiled and launched: in its folder, or in a sandbox. Nothing that goes in says what
// is expected of the program, so judging what comes out can stay out of the program's reach.
#pragma once

#include "course/scenario.hpp"
#include "debuginfo/symbolizer.hpp"

namespace mpisim {

// Of a compiler, and of a program's standard error.
constexpr std::size_t kMostMessagesKept = 65536;

struct Import {
  std::string file;  // one of the sources, or the program
  std::string symbol;
};

struct CallSite {
  std::string symbol;
  std::string file;
  int line = 0;
  std::string text;  // of that line
};

struct Built {
  std::string executable;  // a path that only its workbench can use; empty if the build failed
  std::string messages;
  std::vector<Import> imports;
  std::vector<CallSite> callSites;  // as far as they are known
  // How a user builds it, and what they then give mpisim. Both are empty if the main file will do.
  std::string command;
  std::string product;
  bool withoutMakefile = false;  // it was built from its sources, as its Makefile failed
};

struct Trial {
  std::string name;  // of the program, for reports
  std::vector<std::string> arguments;
  std::string input;
  Job job;
  std::string collected;  // a file to bring back; the program then runs in a fresh folder
};

// A trial's time limit counts processor time, so that a busy machine changes no result. This is the real time
// after which one that hardly uses its processor is stopped.
inline double realTimeLimit(const Trial& trial) { return 20 * trial.job.search.timeLimit; }

struct Spot {
  std::string file;
  int line = 0;
  std::string label;
};

// A finding, rendered where the program's source is at hand.
struct Sighting {
  std::string kind;
  std::string code;
  std::string message;
  std::string text;
  std::vector<Spot> spots;  // the one to blame first
  Schedule schedule;
  Machine machine;

  std::string title() const { return kind + "[" + code + "]"; }
};

struct Observation {
  std::string verdict;  // as in a Report
  std::string refusal;
  std::vector<Sighting> findings;  // the first failure first
  std::vector<std::string> remarks;
  std::string bound;       // what an unfinished search covered, in words
  std::string standstill;  // where a program that did not end was stopped, ready to show
  std::string printed;     // these two: by a run, a replay or a faulty schedule
  std::string errors;
  Outcome outcome;  // without its findings and modules
  std::optional<std::string> collected;
};

class Workbench {
 public:
  virtual ~Workbench() = default;

  virtual Built build(const Case& tested) = 0;
  virtual Observation observe(const Case& tested, const Built& built, const Trial& trial) = 0;
};

}  // namespace mpisim
