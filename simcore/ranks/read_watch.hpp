// Finds the instruction by which a rank reads memory that it must leave alone.
//
// The pages around that memory are made inaccessible while the rank runs its own code. An access to
// anything else on them is let through for one instruction, which is slow, so a watch gives up after a
// number of those. It starts from a trap and is over before the rank is saved: it leaves nothing in the
// rank's stack or registers.
#pragma once

#include <vector>

#include "simcore/ranks/machine.hpp"

namespace mpisim {

class ProgramLayout;

namespace read_watch {

// Set once by the shim. All run as the engine, and only `places` and `report` may read the rank's memory.
struct Hooks {
  // Addresses whose pages are to be watched now, if any. They must be writable.
  std::vector<Address> (*places)() = nullptr;
  // Whether reading there is a mistake. A library may read around its data, so with `onlyAtStart` it
  // counts only if a forbidden buffer begins there.
  bool (*isForbidden)(Address address, bool onlyAtStart) = nullptr;
  // `stack` is innermost first. In `optimised` code the compiler may have moved the read.
  void (*report)(Address address, const std::vector<Address>& stack, bool optimised) = nullptr;
};
inline Hooks hooks;

// False unless the host explores, and no debugger would stop at the faults.
inline bool available = false;
inline bool active = false;
// Each fault takes one. The shim sets it in `places`, and may read what is left.
inline int faultsLeft = 0;

// As the rank: starts a watch with the next instruction.
[[gnu::always_inline]] inline void request() { machine::trap(); }
void stopNow();
inline void stop() {
  if (active) stopNow();
}

// For the host.
// True if the signal was the watch's own, and the rank can go on.
bool takeSignal(int signal, int code, Address address, machine::Interrupted& rank,
                const ProgramLayout& layout);

}  // namespace read_watch
}  // namespace mpisim
