#include "simcore/relay/one_core.hpp"

#include <sched.h>
#include <sys/syscall.h>

#include <csignal>

#include "simcore/ranks/machine.hpp"

namespace mpisim::relay::one_core {
namespace {

constexpr int kTicksOnACore = 10;
// Until there have been so many turns, a job is not one that passes many messages.
constexpr unsigned kTurnsBeforeKeeping = 256;

volatile std::sig_atomic_t ticks = 0;
unsigned turns = 0;
int kept = -1;

void keepTo(int core) {
  static const cpu_set_t kAllowed = [] {
    cpu_set_t allowed{};
    machine::systemCall(SYS_sched_getaffinity, 0, sizeof allowed, &allowed);
    return allowed;
  }();
  cpu_set_t cores = core < 0 ? kAllowed : cpu_set_t{};
  if (core >= 0) CPU_SET(core, &cores);
  machine::systemCall(SYS_sched_setaffinity, 0, sizeof cores, &cores);
  kept = core;
}

}  // namespace

void noteTick() { ticks = ticks + 1; }

int current() {
  if (ticks >= kTicksOnACore) {
    ticks = 0;
    turns = 0;
    if (kept >= 0) keepTo(-1);
  }
  if (unsigned core = 0;
      ++turns == kTurnsBeforeKeeping && machine::systemCall(SYS_getcpu, &core, nullptr, nullptr) == 0)
    keepTo(static_cast<int>(core));
  return kept;
}

void follow(int core) {
  if (core != kept) keepTo(core);
}

}  // namespace mpisim::relay::one_core
