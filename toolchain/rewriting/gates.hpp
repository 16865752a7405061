// A gate is where a loop calls the processor model once the counter has reached a limit, and may go on in
// its other copy. The copies have the same frame and registers there. Only their counters differ, in what
// they owe and where they are held, so the way from one to the other goes through an exact count in memory.
#pragma once

#include <map>
#include <optional>

#include "toolchain/rewriting/counting.hpp"

namespace mpisim::rewriting {

class Gates {
 public:
  Gates(const Listing& listing, Copy copy, Edits& edits);

  // The counter before a statement.
  struct Count {
    std::int64_t debt = 0;
    bool inAccumulator = false;
    bool inMemory = true;
  };

  // Inserts the gate that stands before this statement, and returns whether there is one.
  bool open(std::size_t index, Count count);
  // For a loop that has been unrolled ahead of its gate.
  void addDebt(std::size_t branch, std::int64_t more);
  // The return address of a call names its place in reports, so MPI is always called from the plain copy.
  // The count must be exact and in memory.
  void passCall(std::size_t index);
  // Inserts the gates' rarely run code.
  void finish();

 private:
  struct Gate {
    std::size_t branch = 0;  // that closes the loop
    std::optional<Count> count;
  };

  bool isUsable(std::size_t index) const;
  std::string detour(std::size_t index, const Count& count) const;

  const Listing& listing_;
  Copy copy_;
  Edits& edits_;
  std::map<std::size_t, Gate> gates_;  // by the statement that they stand before
};

}  // namespace mpisim::rewriting
