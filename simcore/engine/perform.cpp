#include "simcore/engine/perform.hpp"

#include "simcore/diagnosis/finding_log.hpp"
#include "simcore/engine/machines.hpp"
#include "simcore/timing/timed_run.hpp"

namespace mpisim {

Outcome perform(const Job& job, const Surroundings& surroundings) {
  Outcome outcome = job.mode == Mode::Check    ? checkOnMachines(job, surroundings)
                    : job.mode == Mode::Follow ? followOnMachine(job, surroundings)
                                               : run(job, surroundings);
  putCausesFirst(outcome.findings);
  return outcome;
}

}  // namespace mpisim
