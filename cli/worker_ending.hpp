// What the way in which a worker ended says about its job.
#pragma once

#include "cli/program.hpp"
#include "simcore/link/worker_link.hpp"

namespace mpisim {

// Why the command asked a worker to stop.
struct StopReason {
  Coverage coverage = Coverage::Interrupted;
  std::string remark;  // names a limit, unless it is the job's own
};

struct WorkerEnding {
  std::optional<StopReason> stoppedFor;
  bool killed = false;  // by the command
  int status = 0;       // as waitpid gives it
  double processorSeconds = 0;

  int shellStatus() const;
};

// Empty until the worker has used nearly all that `ulimit -t` allows.
std::optional<StopReason> processorTimeRunsOut(double secondsUsed);

// The worker's answer, or else what became of it.
Outcome outcomeOf(const Program& program, const Job& job, const WorkerLink& link, const WorkerEnding& ending);

}  // namespace mpisim
