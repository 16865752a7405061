#include "simcore/job/engine.hpp"

#include "simcore/explore/check.hpp"
#include "simcore/timing/timed_run.hpp"

namespace mpisim {

Outcome perform(const Job& job, const Surroundings& surroundings) {
  if (job.mode == Mode::Check) return check(job, surroundings);
  if (job.mode == Mode::Follow) return follow(job, surroundings);
  return TimedRun(job, surroundings).perform();
}

}  // namespace mpisim
