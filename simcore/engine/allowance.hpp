// How much `check` does on the machines other than the plain one. Nothing here depends on real time, on jobs
// or on shards.
#pragma once

#include "simcore/choice/machine_table.hpp"
#include "simcore/engine/transcript.hpp"
#include "simcore/job/outcome.hpp"

namespace mpisim {

// A load of about a fifth of a second.
constexpr std::uint64_t kMostLoadToCompare = 250'000;

class Allowance {
 public:
  // The heartbeat has seen the plain machine, and nothing else.
  Allowance(int ranks, const Outcome& plain, const Heartbeat& heartbeat);

  bool plainIsALongRun() const { return longRun_; }
  // A step cannot be cut short, so a few long ones may take more than all budgets together.
  bool isOverdrawn() const;
  // The load that each execution may have whose transcript is compared.
  std::uint64_t loadToCompare() const;
  // Of the natural schedule on the plain machine.
  void measure(const Transcript& natural);
  // Takes that load for one more such execution, if it is left.
  bool grantsWholeExecution();
  // For the search on one of so many machines, in the units of Outcome::work.
  std::uint64_t budgetFor(const MachineRow& row, std::size_t machines);
  std::uint64_t budgetOfOneExecution() const { return naturalWork_ + naturalWork_ / 2; }

 private:
  const Heartbeat& heartbeat_;
  std::uint64_t plainComputed_;
  bool manyRanks_;
  bool longRun_;
  std::uint64_t plainWork_;
  std::uint64_t loadForWholeExecutions_;
  bool naturalIsWhole_ = false;
  std::uint64_t naturalWork_ = 1;
  std::uint64_t naturalLoad_ = 1;
};

}  // namespace mpisim
