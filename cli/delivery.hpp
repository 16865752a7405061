// What run, check, replay and mpiexec have in common: launch a job, and hand its results to the user.
#pragma once

#include "cli/command.hpp"
#include "cli/launch.hpp"
#include "cli/outputs.hpp"
#include "cli/pictures.hpp"

namespace mpisim {

class Delivery {
 public:
  void declare(Options& options);

  // Launches the job, saves its schedules and writes the files that were asked for.
  Execution perform(const Program& program, const Job& job, LaunchOptions options = {});
  // Prints the report and returns its exit status.
  int conclude(const Report& report) const;

  bool quiet = false;                // no verdict line, so nothing at all if all went well
  std::string replayed;              // the schedule file being replayed; none is saved then
  std::vector<std::string> remarks;  // to add to the report

 private:
  void checkFiles(const Program& program, const Job& job) const;
  void saveSchedules(const Program& program, const Job& job, Execution& execution) const;

  bool outputMidLine_ = false;
  OutputFile json_{"--json", output_kind::report()};
  Pictures pictures_;
  std::string scheduleFolder_ = "mpisim-schedules";
};

}  // namespace mpisim
