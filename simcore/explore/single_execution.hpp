// One execution under the rules of `check`: the scripted choices, and the natural ones elsewhere.
#pragma once

#include "simcore/explore/search_path.hpp"

namespace mpisim {

// `natural` is null where no option was ready.
int naturalPickFor(const Option& option, const Option* natural);
Decision decisionFor(const Option& option, const Option* natural);
// Adds a decision to a schedule. A later one about the same run of polls replaces the earlier.
void append(Schedule& schedule, Decision decision);

struct ExecutionResult {
  std::vector<Finding> findings;
  Schedule schedule;  // long ones keep only their deviations
  std::optional<std::string> misfit;
  bool onlyLeftSteps = false;  // the misfit is that some decisions never came up
  std::optional<Pause> pause;
  std::uint64_t choices = 0;
  bool stopped = false;
  bool stuck = false;
};

// Uses the print, trace and reference settings, and leaves the path's execution at its end.
ExecutionResult play(SearchPath& path, const Schedule& schedule, bool pauseAtOpenChoice = false);
// Likewise, and lets the user see what the program prints.
ExecutionResult playAloud(SearchPath& path, const Schedule& schedule, const Surroundings& surroundings,
                          bool pauses);

void adopt(const ExecutionResult& played, FindingLog& log);
void noteRefusal(const SearchContext& context, Outcome& outcome);
Seconds latestClock(const ExecutionState& state);

}  // namespace mpisim
