// What threads add to machine.hpp.
#pragma once

#include "simcore/ranks/address_space.hpp"

namespace mpisim::machine {

// Where the running code finds its thread-locals.
Address threadStorage();
void setThreadStorage(Address storage);

// As glibc gives them.
struct StorageSizes {
  std::size_t record = 0;  // of a thread
  std::size_t all = 0;     // the static thread-locals, with the record if that lies above them
  std::size_t alignment = 0;
};

// Counted from that address.
struct StorageLayout {
  std::size_t below = 0;
  std::size_t above = 0;
  std::ptrdiff_t record = 0;
  std::ptrdiff_t table = 0;  // the pointer to the loader's table of blocks
  std::ptrdiff_t locals = 0;
  std::size_t localsSize = 0;
};
StorageLayout storageLayout(const StorageSizes& sizes);
// Sets what else compiled code reads in a new thread's storage.
void completeThreadStorage(Address storage);

// Calls a function on the dead part of another stack, and notes in `own` how far the caller's is in use.
extern "C" void mpisimVisitStack(void (*function)(), Address other, Address& own);
// Unwinders take the frames of the suspended stack for its callers. That stack is left alone, as a host may
// be using what lies below them.
extern "C" void mpisimCallAsIfOnStack(void* argument, void (*function)(void*), Address stackPointer);

}  // namespace mpisim::machine
