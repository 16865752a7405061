// The worker process, from its start to its answer. Whatever the program does to it, there is an Outcome.
#pragma once

#include "cli/launch.hpp"

namespace mpisim {

// Fills in all of the Execution but its report.
Execution supervise(const Program& program, Job job, LaunchOptions options);

}  // namespace mpisim
