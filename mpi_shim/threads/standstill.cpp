#include <fmt/core.h>

#include "mpi_shim/threads/turns.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::threads {
namespace {

std::string describeWait(const Context& thread) {
  const Wait& wait = thread.wait;
  if (wait.holder == kNoThread) return fmt::format("thread {} waits in {}", thread.id, wait.caller.name);
  return fmt::format("thread {} waits in {} for thread {}", thread.id, wait.caller.name, wait.holder);
}

}  // namespace

void reportStandstill(Scheduler& scheduler) {
  Finding finding{.kind = FindingKind::Deadlock,
                  .code = "thread-deadlock",
                  .message = fmt::format("all threads of rank {} wait for each other", port::rank()),
                  .fix = "Take locks in one order everywhere, and make sure that each wait has its signal."};
  for (const bool forLock : {true, false}) {
    for (const Context* thread : scheduler.all()) {
      if (thread == nullptr || thread->hasEnded() || thread->wait.what == Wait::For::Team) continue;
      if ((thread->wait.what == Wait::For::Lock) == forLock)
        finding.places.push_back({{port::rank()}, scheduler.stackOf(thread->id), "", describeWait(*thread)});
    }
  }
  port::fail(finding);
}

}  // namespace mpisim::threads
