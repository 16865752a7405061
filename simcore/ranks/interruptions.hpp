// What the host does about signals: it repairs its own faults, ends a rank that crashes or spins, and
// diverts system calls.
#pragma once

#include "simcore/ranks/crash.hpp"
#include "simcore/ranks/fiber_host.hpp"

namespace mpisim {

// For `fibers`, which must exist. Lasts to the end of the process.
void handleInterruptions(const ProgramLayout& layout, const FiberHostOptions& options);

// Of a fault as Interrupted::blame gives it.
CrashCause causeOfFault(const siginfo_t& info, machine::Interrupted context);

}  // namespace mpisim
