// A rank can install handlers and signal itself. No signal reaches it from outside, and a fault is
// always reported, whatever handler the rank has for it.
#include <sys/syscall.h>
#include <sys/time.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "mpi_shim/libc/process.hpp"
#include "mpi_shim/libc/redirections.hpp"
#include "simcore/ranks/host_signals.hpp"

namespace mpisim::libc {
namespace {

SignalAction& actionFor(int signal) {
  std::vector<SignalAction>& actions = process().signalActions;
  const auto found = std::find_if(actions.begin(), actions.end(),
                                  [&](const SignalAction& each) { return each.signal == signal; });
  return found != actions.end() ? *found : actions.emplace_back(SignalAction{signal, 0, SIG_DFL});
}

bool isHandled(const SignalAction& action) { return action.handler != SIG_DFL && action.handler != SIG_IGN; }

// Without a handler an alarm only guards against hangs, which mpisim reports by itself.
void refuseHandledAlarm() {
  if (process().alarmSet && isHandled(actionFor(SIGALRM))) refuseTimer();
}

int setAction(int signal, const struct sigaction* action, struct sigaction* previous) {
  if (!runningAsRank) {
    // SimGrid, for one, would install its own handler for faults.
    const bool reserved = host_signals::isReserved(signal);
    return static_cast<int>(
        withErrno(machine::setSignalAction(signal, reserved ? nullptr : action, previous)));
  }
  if (signal <= 0 || signal >= NSIG || (action && (signal == SIGKILL || signal == SIGSTOP))) {
    return static_cast<int>(withErrno(-EINVAL));
  }
  const SignalAction old = actionFor(signal);
  if (action) actionFor(signal) = {signal, action->sa_flags, action->sa_handler};
  if (previous) {
    *previous = {};
    previous->sa_handler = old.handler;
    previous->sa_flags = old.flags;
  }
  refuseHandledAlarm();
  return 0;
}

long deliver(int signal) {
  if (signal <= 0 || signal >= NSIG) return signal == 0 ? 0 : -EINVAL;
  const SignalAction action = actionFor(signal);
  const bool harmless = signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH;
  if (isHandled(action)) {
    if (action.flags & SA_RESETHAND) actionFor(signal).handler = SIG_DFL;
    siginfo_t info{.si_signo = signal};
    ucontext_t context{};
    reinterpret_cast<machine::SignalHandler>(reinterpret_cast<void*>(action.handler))(signal, &info,
                                                                                      &context);
  } else if (action.handler == SIG_DFL && !harmless) {
    const char* name = sigabbrev_np(signal);
    this_rank::crash(CrashCause::Signal, signal, name ? name : "RT");
  }
  return 0;
}

int raiseSignal(int signal) {
  const long result = runningAsRank ? deliver(signal)
                                    : machine::systemCall(SYS_kill, machine::systemCall(SYS_getpid), signal);
  return static_cast<int>(withErrno(result));
}

long setAlarm(bool set) {
  process().alarmSet = set;
  refuseHandledAlarm();
  return 0;
}

}  // namespace

bool startsTimer(const SystemCall& call) {
  const auto* wanted = call.at<const itimerval*>(1);
  return wanted != nullptr && timerisset(&wanted->it_value);
}

void refuseTimer() {
  refuse("a timer with a signal handler (alarm, setitimer) is not supported; compare MPI_Wtime instead");
}

std::optional<long> signalCall(const SystemCall& call) {
  switch (call.number()) {
    case SYS_kill:
      if (call.at<int>(0) != processId() && call.at<int>(0) != 0)
        refuse("kill is supported only for the rank itself");
      return deliver(call.at<int>(1));
    case SYS_tgkill:
      return deliver(call.at<int>(2));
    case SYS_setitimer:
      return setAlarm(startsTimer(call));
    case SYS_rt_sigsuspend:
      refuse("waiting for a signal (pause, sigsuspend) is not supported");
    case SYS_rt_sigprocmask:
      if (auto* old = call.at<std::uint64_t*>(2)) *old = 0;
      return 0;
    case SYS_sigaltstack:
      return 0;
    case SYS_wait4:
    case SYS_waitid:
      return -ECHILD;
    case SYS_exit:
    case SYS_exit_group:
      _Exit(call.at<int>(0));
    default:
      return std::nullopt;
  }
}

void redirectSignals(Runtimes& runtimes) {
  runtimes.c.redirect({{"sigaction", setAction}, {"raise", raiseSignal}});
}

}  // namespace mpisim::libc
