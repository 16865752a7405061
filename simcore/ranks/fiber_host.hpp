// Runs ranks as fibers of the calling process. docs/internals/ranks.md explains how they are kept apart.
#pragma once

#include "simcore/ranks/program_layout.hpp"
#include "simcore/ranks/rank_host.hpp"

namespace mpisim {

struct FiberHostOptions {
  int ranks = 1;
  bool exploring = false;
  // A debugger stops at every signal, so the host then raises none for its own purposes.
  bool underDebugger = false;
  std::uint64_t spinLimit = 0;
  std::vector<Range> bootMemory;
  // Runs as each rank, and ends by this_rank::end.
  void (*rankMain)() = nullptr;
  // Gets the system calls that ranks make outside mpisim's code, on kernels that can trap those.
  machine::Interrupted::SystemCallHandler systemCall = nullptr;
  // Both are called from a signal handler: a few times a second, and before the engine dies of a fault.
  void (*onTick)() = nullptr;
  void (*onEngineFault)() = nullptr;
  // Called on the stack of a rank that fails without a signal, so that a debugger can stop there.
  void (*onQuietFault)() = nullptr;
};

// Ranks start from the memory that the program has now. A process has one host, which lasts to its end.
RankHost& startFiberHost(const ProgramLayout& layout, const FiberHostOptions& options);

}  // namespace mpisim
