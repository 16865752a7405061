// What threads add to machine.hpp.
#pragma once

#include "simcore/ranks/address_space.hpp"

namespace mpisim::machine {

// Where the running code finds its thread-locals.
Address threadStorage();
void setThreadStorage(Address storage);

// Fresh thread-locals of every loaded file, from the caller's malloc.
Address makeThreadStorage();
void freeThreadStorage(Address storage);
// Without those of files that were loaded late.
Range threadLocalsIn(Address storage);

// Calls a function on the dead part of another stack, and notes in `own` how far the caller's is in use.
extern "C" void mpisimVisitStack(void (*function)(), Address other, Address& own);
// Unwinders take the frames of the suspended stack for its callers. That stack is left alone, as a host may
// be using what lies below them.
extern "C" void mpisimCallAsIfOnStack(void* argument, void (*function)(void*), Address stackPointer);

}  // namespace mpisim::machine
