#pragma once

#include "simcore/job/job.hpp"
#include "simcore/job/outcome.hpp"
#include "simcore/rules/surroundings.hpp"

namespace mpisim {

Outcome check(const Job& job, const Surroundings& surroundings);
Outcome follow(const Job& job, const Surroundings& surroundings);

}  // namespace mpisim
