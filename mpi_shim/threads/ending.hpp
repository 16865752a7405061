// How a thread ends: by returning, by pthread_exit or by being cancelled.
#pragma once

#include "mpi_shim/threads/scheduler.hpp"

namespace mpisim::threads {

// Runs the destructors of the thread's thread-locals and keys.
[[noreturn]] void finishThread(void* result);
// First runs its cleanup handlers and unwinds its stack.
[[noreturn]] void exitThread(void* result);

void requestCancel(Context& thread);
bool isCancelled();
// At a cancellation point.
void heedCancel();
void refuseCancelInMpi(const Context& thread);

// The destructors of the current thread's keys.
void destroySpecifics();

}  // namespace mpisim::threads
