// Finds the program of a saved schedule, which may have been moved, mailed or edited since.
#pragma once

#include "cli/program.hpp"
#include "report/schedule_file.hpp"

namespace mpisim {

struct ReplayedProgram {
  Program program;
  // Sentences for the user, if this may not be the program that the schedule was saved from.
  std::vector<std::string> doubts;
};

// The program of the schedule at `path`, or `replacement` with the schedule's arguments. The paths in `file`
// are changed to where things are now. Throws Refusal.
ReplayedProgram findProgram(ScheduleFile& file, const std::string& path, const std::string& replacement = "");

// Says on standard error which program runs, and all doubts about it.
void announce(const ReplayedProgram& replayed);

}  // namespace mpisim
