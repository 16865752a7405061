#pragma once

#include "simcore/engine/engine.hpp"

namespace mpisim {

Outcome check(const Job& job, const Surroundings& surroundings);
Outcome follow(const Job& job, const Surroundings& surroundings);

}  // namespace mpisim
