// What libc, MPI and OpenMP keep for each thread.
#pragma once

#include <memory>

#include "mpi_shim/libc/process.hpp"
#include "mpi_shim/threads/mailbox.hpp"
#include "mpi_shim/threads/thread.hpp"

namespace mpisim::shim {
struct Call;
}

namespace mpisim::threads {

namespace openmp {
struct Member;
struct SharedState;
}  // namespace openmp

struct Context : Thread {
  void* (*routine)(void*) = nullptr;
  void* value = nullptr;                      // the routine's argument, and then its result
  machine::FloatingPointState floatingPoint;  // that it starts with
  bool detached = false;
  bool cancelRequested = false;
  bool cancelDisabled = false;
  void* cleanup = nullptr;  // the innermost of pthread_cleanup_push
  std::string name;

  // Its loop looked the same at the end of its last two slices. Since then it has only used locks.
  bool spins = false;
  std::uint64_t lastSlice = 0;

  openmp::Member* member = nullptr;
  Mailbox mail;

  // While the thread runs, these are in the rank's RankState and Process instead.
  shim::Call* call = nullptr;
  std::array<RequestId, 2> blockingRequests{};
  std::vector<libc::ExitHandler> exitHandlers;
  std::vector<const void*> specifics;
};

}  // namespace mpisim::threads
