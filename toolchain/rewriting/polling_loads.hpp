// Finds the loads with which a program may be waiting for a flag to change. MPI lets those meet another
// rank's write, and a run cannot tell them from other loads when the first look succeeds.
#pragma once

#include "toolchain/rewriting/lines.hpp"
#include "toolchain/rewriting/listing.hpp"

namespace mpisim::rewriting {

class PollingLoads {
 public:
  explicit PollingLoads(const Listing& listing);

  // Whether the value that a statement loads from `address` ends a loop or is returned, or the statement lies
  // in a loop that calls MPI only to let it make progress.
  bool includes(std::size_t index, std::string_view address) const;
  // Whether a statement is a call that reads a window, in a loop that calls MPI only to repeat that.
  bool includesCall(std::size_t index) const;

 private:
  struct Loop {
    std::size_t head = 0;
    std::size_t end = 0;
  };

  bool onlyCalls(const Loop& loop, Names names) const;
  std::size_t targetOf(std::size_t index) const;
  // The instruction that control comes to from a statement on, past labels and jumps; or `none`.
  std::size_t instructionFrom(std::size_t index) const;
  // The first call or branch from there.
  std::size_t firstFrom(std::size_t index, processor::Flow flow) const;
  bool endsLoop(std::size_t branch) const;
  bool guardsLoop(std::size_t branch) const;

  const Listing& listing_;
  std::vector<std::size_t> loopEnds_;  // by statement: of the innermost loop around it, or 0
  std::vector<bool> inWaitingLoop_;
};

}  // namespace mpisim::rewriting
