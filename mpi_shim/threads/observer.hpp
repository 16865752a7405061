// All that orders the threads of a rank, for whoever looks for races between them.
#pragma once

#include "mpi_shim/threads/thread.hpp"

namespace mpisim::threads {

// It is told only while the rank has a scheduler. `object` is any address, and need not be readable.
class Observer {
 public:
  // All that `parent` has done comes before `child`, whose id an earlier thread may have had.
  virtual void started(ThreadId parent, ThreadId child) = 0;
  // What a thread did before it released an object comes before what follows any later acquire of it.
  virtual void released(ThreadId thread, const void* object) = 0;
  virtual void acquired(ThreadId thread, const void* object) = 0;
  // The object is gone, or begins anew.
  virtual void forgotten(const void* object) = 0;
  // Called as `from`, just before `to` runs.
  virtual void switching(ThreadId from, ThreadId to) = 0;
  // The runtime gives this memory a new use: a stack, thread-locals or a task's data.
  virtual void renewed(Address begin, Address end) = 0;

 protected:
  ~Observer() = default;
};

// Set once, for all ranks. Its state belongs in the rank's heap.
inline Observer* observer = nullptr;

}  // namespace mpisim::threads
