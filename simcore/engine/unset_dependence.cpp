#include "simcore/engine/unset_dependence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "simcore/diagnosis/finding_log.hpp"
#include "simcore/engine/allowance.hpp"
#include "simcore/engine/on_machine.hpp"

namespace mpisim {
namespace {

constexpr int kMostFaultsExplained = 4;

}  // namespace

UnsetDependence::UnsetDependence(Job job, const Surroundings& surroundings, std::uint64_t mostLoad)
    : job_(std::move(job)), surroundings_(surroundings), mostLoad_(mostLoad), reference_(runWith({})) {}

Transcript UnsetDependence::runWith(std::span<const Address> sites) {
  experiment_.chosenSites = {sites.begin(), sites.end()};
  this_rank::fillExperiment = &experiment_;
  Transcript transcript = transcribe(job_, surroundings_, mostLoad_);
  this_rank::fillExperiment = nullptr;
  return transcript;
}

// The last of the fewest sites, from the first on, that bring about the change.
Place UnsetDependence::placeThatDecides(const Test& changed) {
  const std::vector<Address> all = sites();
  std::size_t tooFew = 0;
  std::size_t enough = all.size();
  while (enough - tooFew > 1) {
    const std::size_t count = (tooFew + enough) / 2;
    (changed(runWith(std::span(all).first(count))) ? enough : tooFew) = count;
  }
  const Address site = all[enough - 1];
  return {.stack = {site},
          .label = experiment_.stackSites.contains(site)
                       ? "a local variable here is read before it has a value"
                       : "memory from here is read before it has a value"};
}

UnsetDependence::Comparison UnsetDependence::compareWith(const MachineRow& row) {
  experiment_.fill = unsetFillOf(row.machine);
  const Transcript other = runWith(sites());
  const std::optional<Difference> difference = differenceBetween(reference_, other);
  if (std::ranges::any_of(other.findings, &Finding::isFault)) return {.fails = true};
  if (!difference) return {};
  Finding finding{.kind = FindingKind::Warning,
                  .code = "depends-on-unset-memory",
                  .message = fmt::format("what rank {} {} depends on memory that was never set",
                                         difference->rank, difference->verb),
                  .places = {placeThatDecides([&](const Transcript& transcript) {
                    return differenceBetween(reference_, transcript).has_value();
                  })},
                  .fix = std::string(row.aspect->advice)};
  if (!difference->one.empty()) {
    finding.notes.push_back(fmt::format("If {0}, it {3} {1}. With other bytes there, it {3} {2}.", row.clause,
                                        difference->other, difference->one,
                                        difference->site != 0 ? "calls" : difference->verb));
  }
  if (difference->site != 0)
    finding.places.push_back(
        {.ranks = {difference->rank}, .stack = {difference->site}, .label = "differs here"});
  return {.warning = std::move(finding)};
}

void UnsetDependence::explain(Finding& finding, Machine other) {
  const std::uint64_t cause = causeOf(finding);
  const auto found = std::ranges::find(reference_.findings, cause, causeOf);
  if (found == reference_.findings.end() || !hasUnsetMemory()) return;
  // An unset pointer crashes at one line with any fill, but not in the same way.
  const Test changed = [&](const Transcript& transcript) {
    const auto again = std::ranges::find(transcript.findings, cause, causeOf);
    return again == transcript.findings.end() ? transcript.whole : again->message != found->message;
  };
  experiment_.fill = unsetFillOf(other);
  if (!changed(runWith(sites()))) return;
  finding.places.push_back(placeThatDecides(changed));
  finding.notes.insert(
      finding.notes.begin(),
      fmt::format("The cause is unset memory, from {{@{}}}: with other bytes in it, the program "
                  "does something else.",
                  finding.places.size() - 1));
  finding.fix = aspectNamed("unset-memory")->advice;
}

void explainFaults(Job job, const Surroundings& surroundings, std::span<Evidence> findings) {
  for (Evidence& evidence : findings | std::views::take(kMostFaultsExplained)) {
    // A rank in an endless loop cannot be stopped by the budget.
    if (!evidence.finding.isFault() || evidence.finding.code == "endless-loop") continue;
    job.machine = evidence.machine;
    job.schedule = evidence.schedule;
    const Machine other = job.machine == Machine{} ? Machine{Variation::OtherUnsetMemory} : Machine{};
    UnsetDependence(job, surroundings, kMostLoadToCompare).explain(evidence.finding, other);
  }
}

}  // namespace mpisim
