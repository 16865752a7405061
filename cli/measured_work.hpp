// Gives runs the processor time of code whose instructions are not counted: measured once, and then repeated.
#pragma once

#include "cli/command.hpp"
#include "cli/launch.hpp"
#include "cli/work_file.hpp"

namespace mpisim {

class MeasuredWork {
 public:
  // If the file is not there, this command's runs are measured into it; with no path, into none. Throws
  // Refusal.
  explicit MeasuredWork(std::string path);

  // Over all ranks, in the run that it has measured last.
  Seconds latestTotal() const;
  // Supervises a Run. If that turns out to differ from the one that was measured, its outcome is a refusal.
  Execution run(const Program& program, Job job, const LaunchOptions& options);

 private:
  const MeasuredRun* find(const MeasuredRun& wanted) const;
  std::string misfit(const std::string& why) const;
  void keep(MeasuredRun run);

  std::string path_;
  bool isNew_;
  std::vector<MeasuredRun> runs_;
};

void declareWork(Options& options, std::string& path);
// Null for no path.
std::shared_ptr<MeasuredWork> workIn(const std::string& path);

// What OMP_NUM_THREADS asks for.
constexpr const char* kThreadsVariable = "OMP_NUM_THREADS";
int inheritedThreads();

}  // namespace mpisim
