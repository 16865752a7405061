// What the worker answers.
#pragma once

#include <optional>

#include "simcore/choice/choice.hpp"
#include "simcore/choice/machine.hpp"
#include "simcore/findings/finding.hpp"
#include "simcore/job/module.hpp"
#include "simcore/job/path_share.hpp"

namespace mpisim {

struct Evidence {
  Finding finding;
  Schedule schedule;
  std::optional<Schedule> contrast;  // a schedule that behaves otherwise, on the plain machine
  Machine machine;                   // that `schedule` needs
};

struct RunSummary {
  Seconds computing = 0;  // these three are sums over the ranks
  Seconds waiting = 0;
  Seconds sleeping = 0;
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
  std::uint64_t instructions = 0;
  Seconds stalled = 0;  // the part of `computing` that was spent waiting for memory
};

enum class Coverage : std::uint8_t {
  Complete,
  StoppedAtFault,
  OutOfBudget,
  OutOfTime,
  OutOfMemory,
  Interrupted
};

// Where the ranks stood when a limit or the user stopped an execution.
struct Standstill {
  struct LastLine {
    RankId rank = 0;
    std::string text;
  };
  std::vector<Place> ranks;
  std::vector<LastLine> lastLines;  // of the ranks that have printed
};

// With Job::pauseAtOpenChoice.
struct Pause {
  std::vector<Place> ranks;       // where each one stands
  std::vector<Decision> options;  // the natural one first
};

// The standard output of a schedule that ran to its end.
struct Output {
  Schedule schedule;
  std::vector<std::string> byRank;
};

struct Outcome {
  std::vector<Evidence> findings;  // in the order found
  Coverage coverage = Coverage::Complete;
  std::uint64_t schedules = 1;            // covered, whether executed or merged; stops growing at 2^63
  std::uint64_t work = 0;                 // that Check did; the same on every machine
  std::vector<Variation> variationsUsed;  // those that could make a difference to this program
  std::vector<std::string> sampled;       // the names of the Aspects that Check could try only samples of
  Seconds simulatedSeconds = 0;
  RunSummary summary;
  std::vector<PathShare> criticalPath;  // of a Run in which all ranks ended
  int programStatus = 0;                // what a real launcher would return
  // Sentences for the user: bounds that were reached, features of a platform that were ignored.
  std::vector<std::string> remarks;
  Schedule schedule;  // the decisions of Run or Follow
  std::optional<Pause> pause;
  // Why the job could not be done, such as an unsupported call or a schedule that does not fit.
  std::optional<std::string> refusal;
  Address refusalSite = 0;
  std::vector<Module> modules;
  std::vector<Output> outputs;  // see SearchOptions::mostOutputs; the natural one first
  bool moreOutputs = false;
  bool bounded = false;  // a complete search left out later turns of a polling loop; a remark says which
  std::optional<Standstill> standstill;  // of Run, Follow or the natural schedule, if it did not end

  // Of a search that did not finish. Every schedule was covered that departs from the natural one in at most
  // this many choices: 0 is the natural schedule alone, and -1 none.
  int coveredDeviations = -1;
  std::uint64_t randomSchedules = 0;  // tried beyond that bound
  bool hopeless = false;              // it gave up early, as it clearly could not finish
  bool shardsWouldHelp = false;
};

}  // namespace mpisim
