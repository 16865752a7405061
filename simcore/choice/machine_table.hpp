// The contrasting machines that `check` tries, and what is said about them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "simcore/choice/machine.hpp"

namespace mpisim {

// What one or more variations vary.
struct Aspect {
  enum class Kind : std::uint8_t {
    Hardware,
    UsedFreedom,    // of MPI, which MPICH or Open MPI uses
    UnusedFreedom,  // of MPI, which neither uses by default: a failure that needs it is a warning
  };

  std::string_view name;  // in JSON reports
  std::string_view words;
  Kind kind;
  std::string_view advice;
};

struct MachineRow {
  Machine machine;
  std::string_view name;  // in schedule files, so it never changes its meaning
  const Aspect* aspect;
  int leastRanks;
  std::string_view clause;  // follows "where" or "if"
};

// In the order in which they are tried.
std::span<const MachineRow> contrastingMachines();
// These three give null for the plain machine, and for what they do not know.
const MachineRow* rowOf(Machine machine);
const MachineRow* machineNamed(std::string_view name);
const Aspect* aspectNamed(std::string_view name);

inline bool operator==(Machine one, Machine other) {
  return one.variation == other.variation && one.version == other.version;
}

// "it ran on a machine where ..."
std::string describe(const MachineRow& row);

// The versions of some variations.
enum UnevenLayout : std::uint32_t { kLastNodeSmaller, kFirstNodeSmaller, kDealtToTwoNodes, kTwoRanksANode };
enum OtherFill : std::uint32_t { kFillOfZeros, kFillOfOnes };

// Under `check`. A `ranksPerNode` of 0 means all of them, and holds unless the machine has a layout of its
// own.
int nodeOf(int rank, int ranks, int ranksPerNode, Machine machine);

}  // namespace mpisim
