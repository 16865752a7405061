// Shows the shim the loads and stores that the running rank's own code makes to a range of its memory.
//
// It works while the host explores, in code from the compiler wrappers, and for the buffers that such code
// passes to common library functions. What MPI calls and their callbacks access is not shown. A watch lives
// in the rank's memory, and so is saved, restored and hashed with it.
#pragma once

#include "mpi_shim/watch/interval_tree.hpp"
#include "simcore/base/hook_area.hpp"
#include "simcore/findings/finding.hpp"
#include "simcore/ranks/address_space.hpp"

namespace mpisim::shim {

enum class Access : std::uint8_t { Reads, Writes };

// What one instruction or library call did: `count` accesses of `size` bytes, each `stride` after the one
// before. An instruction that both reads and writes counts as writing.
struct Accesses {
  Address first = 0;
  std::size_t size = 0;
  std::ptrdiff_t stride = 0;  // may be negative, or less than `size`
  std::size_t count = 0;
  Address site = 0;  // like a return address
  Access access = Access::Reads;
  Certainty certainty = Certainty::Sure;
  bool mayBeWider = false;      // than what the source asks for
  bool mayPoll = false;         // the program may be waiting for a flag
  bool atomic = false;          // it reads and writes in one step
  bool declaredAtomic = false;  // by the source, whatever the instruction

  Range firstRange() const { return {first, first + size}; }
};

class Watch : public IntervalLinks<Watch> {
 public:
  enum class Sees : std::uint8_t { Writes, ReadsAndWrites };
  enum class Told : std::uint8_t {
    // Of each access, just before it, on the program's stack. This is slow, and meant for mistakes.
    AtOnce,
    // Of evenly spaced accesses together, in no order, at the latest as the next MPI call begins. Of an
    // atomic one, at once.
    InRuns,
  };

  Watch() = default;
  virtual ~Watch() { stop(); }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  // Replaces what it watched before.
  void start(Range range, Sees sees, Told told);
  void stop();
  bool active() const { return range_.size() != 0; }
  Address begin() const { return range_.begin; }
  Address end() const { return range_.end; }
  Told told() const { return told_; }

  // Runs as the rank, with no current call. It may allocate, report, and stop or start this watch only.
  // A single access may reach beyond the range.
  virtual void accessed(const Accesses& accesses) = 0;
  // For Told::AtOnce: a range around `touched` that is of no interest, or an empty one if there is none.
  virtual Range gapAround(Range /*touched*/) const { return {}; }
  // The program has freed a block in its range.
  virtual void freed(Range /*block*/) {}

 private:
  Range range_;
  Sees sees_ = Sees::Writes;
  Told told_ = Told::AtOnce;
};

// For a watch that is told at once: the access, with the program's stack.
Place placeOfAccess(std::string label);

// Whether the call that is beginning reads a window in a loop that may be waiting for a flag. Ask before it
// blocks.
bool callMayPoll();

// Tells the watches of the runs that are still open.
void deliverOpenRuns();

}  // namespace mpisim::shim
