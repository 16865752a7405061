#include "simcore/relay/cores.hpp"

#include <sched.h>
#include <sys/syscall.h>

#include <ctime>

#include "simcore/ranks/machine.hpp"

namespace mpisim::relay {
namespace {

const cpu_set_t& allowedSet() {
  static const cpu_set_t kAllowed = [] {
    cpu_set_t allowed{};
    machine::systemCall(SYS_sched_getaffinity, 0, sizeof allowed, &allowed);
    return allowed;
  }();
  return kAllowed;
}

void keepTo(const cpu_set_t& cores, int process) {
  machine::systemCall(SYS_sched_setaffinity, process, sizeof cores, &cores);
}

}  // namespace

std::vector<int> allowedCores() {
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowedSet())) cores.push_back(core);
  }
  return cores;
}

int presentCore() {
  unsigned core = 0;
  machine::systemCall(SYS_getcpu, &core, nullptr, nullptr);
  return static_cast<int>(core);
}

void keepToCore(int core, int process) {
  cpu_set_t cores = allowedSet();
  if (core != kAnyCore) {
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
  }
  keepTo(cores, process);
}

void keepOffCore(int core) {
  cpu_set_t cores = allowedSet();
  CPU_CLR(core, &cores);
  keepTo(cores, kThisProcess);
}

std::chrono::nanoseconds processorTimeOf(int process) {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(process, &clock) == 0) machine::systemCall(SYS_clock_gettime, clock, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

}  // namespace mpisim::relay
