// The engine and the ranks take turns, and waking a process on another core takes three times as long as on
// this one. So they keep to one core, which they choose anew from time to time, in case others need it too.
#pragma once

namespace mpisim::relay::one_core {

// For the engine, before each turn of a rank. Returns the core, or -1 while the kernel is to choose.
int current();
// Safe in a signal handler.
void noteTick();
// For a rank, after each turn of the engine.
void follow(int core);

}  // namespace mpisim::relay::one_core
