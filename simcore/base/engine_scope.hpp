#pragma once

#include <utility>

namespace mpisim {

// True while a rank's own code runs, the shim included. It decides whose heap serves malloc and
// whether libc's system calls are simulated.
inline bool runningAsRank = false;

// Lets code on a rank's stack touch data that belongs to the engine.
class EngineScope {
 public:
  EngineScope() : wasRank_(std::exchange(runningAsRank, false)) { barrier(); }
  ~EngineScope() {
    barrier();
    runningAsRank = wasRank_;
  }
  EngineScope(const EngineScope&) = delete;
  EngineScope& operator=(const EngineScope&) = delete;

 private:
  // Compilers assume that malloc reads no global.
  static void barrier() { asm volatile("" ::: "memory"); }

  bool wasRank_;
};

}  // namespace mpisim
