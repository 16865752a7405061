#pragma once

#include <cstdint>

#include "simcore/findings/thread_status.hpp"

namespace mpisim::port {
class Sharing;
}

namespace mpisim::this_rank {

struct ThreadStacks;

// Private to each rank, like mpiState, and all zeros until the rank needs threads.
inline struct Threads {
  void* scheduler = nullptr;
  ThreadStacks* stacks = nullptr;
  port::Sharing* sharing = nullptr;  // only while several threads have something to do
  std::uint64_t running = 0;
} threads;

// Set once by the shim. Answers RankSeat::threadsOf with the rank's memory in place, given the stack of the
// thread that ran last.
inline std::vector<ThreadStatus> (*describeThreads)(const std::vector<Address>& runningStack) = nullptr;

// Whether any rank in this process has had a second thread.
inline bool anyRankHadThreads = false;

}  // namespace mpisim::this_rank
