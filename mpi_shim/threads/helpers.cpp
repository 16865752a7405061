#include "mpi_shim/threads/helpers.hpp"

#include <algorithm>
#include <bitset>

#include "mpi_shim/threads/scheduler.hpp"

namespace mpisim::threads {
namespace {

thread_local std::bitset<256> helpers;

}  // namespace

void forgetHelpers() { helpers.reset(); }

void noteHelper(ThreadId id) { helpers.set(id % helpers.size()); }

int coresWithHelpers() {
  const Scheduler* threads = schedulerIfAny();
  return threads == nullptr
             ? 1
             : std::min(static_cast<int>(helpers.count()) + 1, static_cast<int>(threads->cores));
}

}  // namespace mpisim::threads
