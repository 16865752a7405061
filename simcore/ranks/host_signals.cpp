#include "simcore/ranks/host_signals.hpp"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <algorithm>

#include "simcore/base/engine_scope.hpp"
#include "simcore/ranks/program_layout.hpp"

namespace mpisim::host_signals {
namespace {

using machine::systemCall;

constexpr std::array kFaults{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
constexpr timespec kTick{.tv_nsec = 50'000'000};

alignas(machine::kSmallestPageSize) std::array<std::byte, kMiB> handlerStack;
bool ticks = false;
bool trapsSystemCalls = false;

}  // namespace

void install(const Handlers& handlers) {
  const stack_t stack{.ss_sp = handlerStack.data(), .ss_size = handlerStack.size()};
  systemCall(SYS_sigaltstack, &stack, nullptr);
  for (const int signal : kFaults) machine::setSignalHandler(signal, handlers.fault);
  ticks = handlers.tick != nullptr;
  if (ticks) machine::setSignalHandler(SIGPROF, handlers.tick);
  trapsSystemCalls = machine::kDivertsSystemCalls && handlers.systemCall != nullptr;
  if (trapsSystemCalls) machine::setSignalHandler(SIGSYS, handlers.systemCall);
  const std::uint64_t noSignals = 0;
  systemCall(SYS_rt_sigprocmask, SIG_SETMASK, &noSignals, nullptr, sizeof noSignals);
  rearmAfterFork();
}

void rearmAfterFork() {
  // Unlike setitimer's, this timer ends when the process starts another program.
  sigevent event{.sigev_signo = SIGPROF, .sigev_notify = SIGEV_SIGNAL};
  int timer = 0;
  const itimerspec times{kTick, kTick};
  if (ticks && systemCall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0)
    systemCall(SYS_timer_settime, timer, 0, &times, nullptr);
  // Linux before 5.11 refuses this, and then only the redirected functions of libc are simulated.
  if (trapsSystemCalls) {
    systemCall(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, mpisimCode().begin,
               mpisimCode().size(), &runningAsRank);
  }
}

bool isReserved(int signal) {
  return signal == SIGPROF || signal == SIGSYS || std::count(kFaults.begin(), kFaults.end(), signal) > 0;
}

bool onHandlerStack(Address stackPointer) {
  return stackPointer - reinterpret_cast<Address>(handlerStack.data()) < handlerStack.size();
}

void dieOf(int signal) {
  const struct sigaction byDefault {};
  machine::setSignalAction(signal, &byDefault, nullptr);
  systemCall(SYS_kill, systemCall(SYS_getpid), signal);
  __builtin_trap();
}

}  // namespace mpisim::host_signals
