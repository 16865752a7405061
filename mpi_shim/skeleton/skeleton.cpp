#include <algorithm>
#include <cmath>
#include <string>

#include "mpi_shim/core/call.hpp"
#include "simcore/protocol/port.hpp"

#pragma GCC visibility push(default)
#include "mpi_shim/skeleton/mpisim.h"
#pragma GCC visibility pop

namespace {

double checked(double amount, const char* call, const void* site) {
  if (std::isfinite(amount) && amount >= 0) return amount;
  mpisim::port::refuse(std::string(call) + " needs an amount of zero or more, not " + std::to_string(amount),
                       {reinterpret_cast<mpisim::Address>(site), 0});
}

}  // namespace

void mpisim_compute(double instructions) {
  mpisim::port::compute(checked(instructions, __func__, __builtin_return_address(0)));
}

void mpisim_compute_for(double seconds) {
  mpisim::port::computeFor(checked(seconds, __func__, __builtin_return_address(0)));
}

// A verdict of `check` is about the program as it is, so there nothing is skipped.
int mpisim_skips(double instructions, double seconds) {
  const void* site = __builtin_return_address(0);
  checked(instructions, "MPISIM_SKIP", site);
  checked(seconds, "MPISIM_SKIP_FOR", site);
  if (mpisim::port::exploring()) return 0;
  mpisim::port::compute(instructions);
  mpisim::port::computeFor(seconds);
  return 1;
}

mpisim_loop mpisim_begin_loop(long long turns) {
  if (turns < 1) {
    mpisim::port::refuse("MPISIM_SAMPLED_FOR needs to execute at least 1 turn, not " + std::to_string(turns),
                         {reinterpret_cast<mpisim::Address>(__builtin_return_address(0)), 0});
  }
  return {.turns = turns, .open = 1};
}

int mpisim_skips_turn(mpisim_loop* loop) {
  if (mpisim::port::exploring()) return 0;
  // The first turn finds the caches cold.
  const long long unmeasured = loop->turns > 1 ? 1 : 0;
  if (loop->executed == unmeasured) loop->start = mpisim::port::now();
  if (loop->executed++ < loop->turns) return 0;
  const double now = mpisim::port::now();
  loop->mean = (now - loop->start) / static_cast<double>(loop->turns - unmeasured);
  loop->start = now;
  return loop->skipping = 1;
}

void mpisim_end_loop(mpisim_loop* loop) {
  loop->open = 0;
  if (loop->skipping == 0) return;
  // Counting the skipped turns has taken time too.
  const double spent = mpisim::port::now() - loop->start;
  mpisim::port::computeFor(std::max(loop->mean * static_cast<double>(loop->skipped) - spent, 0.0));
}
