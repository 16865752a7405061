// A node's processor and memory as a platform describes them, and what one of its cores makes of that.
#pragma once

#include <algorithm>
#include <array>

#include "simcore/computing/work.hpp"

namespace mpisim {

// The defaults are those of a processor of about 2024. Zero stands for a value that follows from the node's
// cores or speed.
struct Processor {
  double width = 6;       // instructions a cycle, at best
  double floatLoads = 2;  // likewise, of loads into floating-point and vector registers
  // In cycles, from the operands to the result. The first three are of floating-point numbers.
  double addCycles = 3;
  double multiplyCycles = 4;
  double divideCycles = 13;
  double reloadCycles = 2;  // of an integer that has just been stored
  double branchMissCycles = 15;
  double l3Cycles = 50;
  // Between lines that all go to one set of the first cache, as down a column of 4096-byte rows.
  double conflictLoadCycles = 8;
  double conflictStoreCycles = 24;  // besides that

  double l1Bytes = 48 << 10;
  double l2Bytes = 1 << 20;
  double l3Bytes = 0;  // shared by the node's cores
  double memoryLatency = 100e-9;
  double parallelMisses = 20;  // that a core can wait for at once
  // In bytes a second, counting both ways: a line that is written is first read.
  double coreBandwidth = 25e9;
  double memoryBandwidth = 0;  // of the whole node
  double blasSpeed = 0;        // floating-point operations a second of a core, in a large matrix product
};

struct Core {
  static constexpr int kCaches = 3;
  static constexpr int kLineBits = 6;
  static constexpr int kLargestWindow = 512;

  // A cache, or memory.
  struct Level {
    std::uint64_t bytes = 0;  // this core's share
    Ticks latency = 0;
    Ticks perLine = 0;
    Ticks perMiss = 0;  // of lines that no prefetcher foresees

    bool operator==(const Level&) const = default;
  };

  int window = 0;  // the instructions that can be under way
  Ticks perInstruction = 0;
  Ticks perFloatLoad = 0;
  Ticks add = 0;
  Ticks multiply = 0;
  Ticks divide = 0;
  Ticks reload = 0;
  Ticks branchMiss = 0;
  Ticks conflictLoad = 0;
  Ticks conflictStore = 0;
  Ticks perThousandFlops = 0;  // of BLAS
  std::array<Level, kCaches + 1> levels{};
  Ticks perLineOfShare = 0;  // from memory, if its rank's share of the node's bandwidth were the only limit

  // One of several that the threads of its rank keep busy.
  Core among(int cores) const {
    Core shared = *this;
    shared.levels.back().perLine = std::max(levels.back().perLine, cores * perLineOfShare);
    return shared;
  }

  bool operator==(const Core&) const = default;
};

// One of `busy` cores, which have equal shares of their node's last cache and memory.
Core coreOf(const Processor& processor, double speed, int cores, int busy);

}  // namespace mpisim
