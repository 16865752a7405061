#include "simcore/engine/perform.hpp"

#include "simcore/diagnosis/finding_log.hpp"
#include "simcore/explore/check.hpp"
#include "simcore/timing/timed_run.hpp"

namespace mpisim {

Outcome perform(const Job& job, const Surroundings& surroundings) {
  Outcome outcome = job.mode == Mode::Check    ? check(job, surroundings)
                    : job.mode == Mode::Follow ? follow(job, surroundings)
                                               : run(job, surroundings);
  putCausesFirst(outcome.findings);
  return outcome;
}

}  // namespace mpisim
