// Finds out what depends on unset memory, by running one schedule with other bytes there. Unset bytes that
// are only carried along change nothing that is compared.
#pragma once

#include "simcore/choice/machine_table.hpp"
#include "simcore/engine/transcript.hpp"
#include "simcore/job/outcome.hpp"
#include "simcore/ranks/unset_memory.hpp"

namespace mpisim {

class UnsetDependence {
 public:
  // Runs the job's schedule on its machine, as the reference.
  UnsetDependence(Job job, const Surroundings& surroundings, std::uint64_t mostLoad);

  bool hasUnsetMemory() const { return !experiment_.seenSites.empty(); }
  const Transcript& reference() const { return reference_; }

  struct Comparison {
    bool fails = false;
    std::optional<Finding> warning;  // if the ranks do not fail, but print, write or communicate otherwise
  };
  Comparison compareWith(const MachineRow& row);
  // Adds the memory's place to a finding of the reference, if it goes away with that machine's fill.
  void explain(Finding& finding, Machine other);

 private:
  using Test = std::function<bool(const Transcript&)>;

  Transcript runWith(std::span<const Address> sites);
  std::vector<Address> sites() const { return {experiment_.seenSites.begin(), experiment_.seenSites.end()}; }
  // `changed` must hold with the other fill everywhere.
  Place placeThatDecides(const Test& changed);

  std::optional<std::string> variableThatDecides(std::span<const Address> earlier, Address site,
                                                 const Test& changed);

  Job job_;
  const Surroundings& surroundings_;
  this_rank::FillExperiment experiment_;
  std::uint64_t mostLoad_;
  Transcript reference_;
};

// Names the unset memory that causes any of the first few faults, each on its own schedule and machine.
void explainFaults(Job job, const Surroundings& surroundings, std::span<Evidence> findings);

}  // namespace mpisim
