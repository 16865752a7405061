// mpisim replay --gdb
#pragma once

#include "cli/launch.hpp"

namespace mpisim {

// Runs the schedule under gdb up to its first fault, and leaves the user there. Returns gdb's exit status.
int debugInGdb(const Program& program, const ScheduleFile& file);

}  // namespace mpisim
