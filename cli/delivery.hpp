// What run, check, replay and mpiexec have in common: launch a job, and hand its results to the user.
#pragma once

#include "cli/command.hpp"
#include "cli/launch.hpp"
#include "cli/pictures.hpp"

namespace mpisim {

class Delivery {
 public:
  void declare(Options& options);

  // Launches the job, saves its schedules and writes the files that were asked for.
  Execution perform(const Program& program, Job job, const LaunchOptions& options = {});
  // Prints the report and returns its exit status.
  int conclude(const Report& report) const;

  bool quiet = false;    // no verdict line, so nothing at all if all went well
  std::string replayed;  // the schedule file being replayed; none is saved then

 private:
  void saveSchedules(const Program& program, const Job& job, Execution& execution) const;

  bool outputMidLine_ = false;
  std::string json_;
  Pictures pictures_;
  std::string scheduleFolder_ = "mpisim-schedules";
};

// Refuses, before any work is done, a path that cannot be written or whose content would be a loss.
void requireFitForOutput(const std::string& path, const std::vector<std::string>& inputs);
// To standard output if `path` is "-".
void writeJson(const Report& report, const std::string& path);

}  // namespace mpisim
