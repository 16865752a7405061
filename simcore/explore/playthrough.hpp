// One execution under the rules of `check`: the scripted choices, and the natural ones elsewhere.
#pragma once

#include "simcore/explore/executor.hpp"

namespace mpisim {

// `natural` is null where no option was ready.
int naturalPickFor(const Option& option, const Option* natural);
Decision decisionFor(const Option& option, const Option* natural);
// Adds a decision to a schedule. A later one about the same run of polls replaces the earlier.
void append(Schedule& schedule, Decision decision);

struct Playthrough {
  std::vector<Finding> findings;
  Schedule schedule;  // long ones keep only their deviations
  std::optional<std::string> misfit;
  bool onlyLeftSteps = false;  // the misfit is that some decisions never came up
  std::optional<Pause> pause;
  std::uint64_t choices = 0;
  bool stopped = false;
  bool stuck = false;
};

// Uses the executor's print, tracer and reference settings, and leaves it at the end of the execution.
Playthrough play(Executor& executor, const Schedule& schedule, bool pauseAtOpenChoice = false);

}  // namespace mpisim
