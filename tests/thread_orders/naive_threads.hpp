// Tries every order of a plan's single steps, with none of the reasoning of `check`.
#pragma once

#include <set>

#include "tests/thread_orders/plan.hpp"

namespace mpisim::thread_model {

struct Possible {
  std::set<std::uint32_t> results;  // of all that the threads have seen
  bool deadlocks = false;
  bool races = false;
};

Possible searchNaively(const Plan& plan);

}  // namespace mpisim::thread_model
