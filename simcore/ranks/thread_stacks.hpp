// The stacks on which the threads of the running rank take turns. The shim decides whose turn it is.
#pragma once

#include <vector>

#include "simcore/ranks/address_space.hpp"
#include "simcore/ranks/rank_threads.hpp"

namespace mpisim::this_rank {

struct ThreadStack {
  Range whole;          // empty for the rank's first thread, which stays on the rank's own stack
  Address pointer = 0;  // 0 unless a thread has been suspended on it
  Address storage = 0;  // the thread-locals, as machine::threadStorage gives them
};

// In the rank's heap. A stack stays when its thread ends, for the next one with that number.
struct ThreadStacks {
  std::vector<ThreadStack> byThread;
};

// Prepares a thread that calls `start` at its first turn. False if the rank has no room for its stack.
bool addThread(std::uint32_t thread, std::size_t stackSize, int worldSize, void (*start)());
// Not of the running thread.
void removeThread(std::uint32_t thread);
void switchToThread(std::uint32_t thread);

// That of the rank's first thread.
Range ownStack();
inline Range stackOfThread(std::uint32_t thread) {
  return thread == 0 ? ownStack() : threads.stacks->byThread[thread].whole;
}
inline Range runningStack() { return stackOfThread(threads.running); }
Range localsOfThread(std::uint32_t thread);
// As backtrace(), for a thread that is not running.
std::vector<Address> backtraceOfThread(std::uint32_t thread);

// For a host that knows only of the rank's own stack. Unwinders still see the caller's frames.
void callOnOwnStack(void (*function)());
// Likewise, as the rank ends.
void leaveThread();

}  // namespace mpisim::this_rank
