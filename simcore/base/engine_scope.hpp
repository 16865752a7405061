#pragma once

#include <utility>

namespace mpisim {

// True while a rank's own code runs, the shim included. It decides whose heap serves malloc and
// whether libc's system calls are simulated.
inline bool runningAsRank = false;

template <bool kAsRank>
class Scope {
 public:
  Scope() : wasRank_(std::exchange(runningAsRank, kAsRank)) { barrier(); }
  ~Scope() {
    barrier();
    runningAsRank = wasRank_;
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 private:
  // Compilers assume that malloc reads no global.
  static void barrier() { asm volatile("" ::: "memory"); }

  bool wasRank_;
};

// Lets code on a rank's stack touch data that belongs to the engine.
using EngineScope = Scope<false>;
// Returns to the rank's own code from within an EngineScope.
using RankScope = Scope<true>;

}  // namespace mpisim
