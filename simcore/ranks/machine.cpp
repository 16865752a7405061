// The part of machine.hpp that is the same for all processors.
#include "simcore/ranks/machine.hpp"

#include <sys/syscall.h>

#include <cstring>

// clang-format off
#include MPISIM_FOR_PROCESSOR(simcore/ranks, system_call.hpp)
// clang-format on

extern "C" void mpisimReturnFromSignal();

namespace mpisim::machine {
namespace {

struct KernelSignalAction {
  void* handler = nullptr;
  unsigned long flags = 0;
  void (*restorer)() = nullptr;
  std::uint64_t mask = 0;
};
constexpr unsigned long kHasRestorer = 0x04000000;

}  // namespace

long enterKernel(long number, long a, long b, long c, long d, long e, long f) {
  return trapIntoKernel(number, a, b, c, d, e, f);
}

long setSignalAction(int signal, const struct sigaction* action, struct sigaction* previous) {
  KernelSignalAction wanted;
  KernelSignalAction old;
  if (action) {
    wanted = {reinterpret_cast<void*>(action->sa_handler),
              static_cast<unsigned>(action->sa_flags) | kHasRestorer, mpisimReturnFromSignal};
    std::memcpy(&wanted.mask, &action->sa_mask, sizeof wanted.mask);
  }
  const long result = systemCall(SYS_rt_sigaction, signal, action ? &wanted : nullptr, &old, sizeof old.mask);
  if (previous) {
    *previous = {};
    previous->sa_handler = reinterpret_cast<sighandler_t>(old.handler);
    previous->sa_flags = static_cast<int>(old.flags);
    std::memcpy(&previous->sa_mask, &old.mask, sizeof old.mask);
  }
  return result;
}

void setSignalHandler(int signal, SignalHandler handler) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  setSignalAction(signal, &action, nullptr);
}

}  // namespace mpisim::machine
