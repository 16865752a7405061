// The signals by which the host learns what the ranks do.
#pragma once

#include "simcore/ranks/machine.hpp"

namespace mpisim::host_signals {

struct Handlers {
  machine::SignalHandler fault;
  machine::SignalHandler tick;  // may be null
  // Null to let system calls through. Otherwise it gets those made while runningAsRank.
  machine::SignalHandler systemCall;
};

void install(const Handlers& handlers);
// A child process inherits the handlers, but neither the timer nor the trapping of system calls.
void rearmAfterFork();

bool isReserved(int signal);
bool onHandlerStack(Address stackPointer);
[[noreturn]] void dieOf(int signal);

}  // namespace mpisim::host_signals
