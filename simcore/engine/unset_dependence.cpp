#include "simcore/engine/unset_dependence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "simcore/diagnosis/finding_log.hpp"
#include "simcore/engine/allowance.hpp"
#include "simcore/engine/on_machine.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostFaultsExplained = 4;

// The position of the last of the fewest things, from the first on, that suffice. All of them must.
std::size_t lastNeeded(std::size_t things, const std::function<bool(std::size_t count)>& suffice) {
  std::vector<std::size_t> counts(things - 1);
  std::iota(counts.begin(), counts.end(), 1);
  return std::ranges::partition_point(counts, std::not_fn(suffice)) - counts.begin();
}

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

Place UnsetDependence::placeThatDecides(const Test& changed) {
  const std::vector<Address> all = sites();
  const auto first = [&](std::size_t count) { return std::span(all).first(count); };
  const std::size_t index =
      lastNeeded(all.size(), [&](std::size_t count) { return changed(runWith(first(count))); });
  const Address site = all[index];
  std::string what = "memory from here";
  if (experiment_.stackSites.contains(site)) {
    const std::optional<std::string> name = variableThatDecides(first(index), site, changed);
    what = name ? fmt::format("the local variable '{}'", *name) : "a local variable here";
  }
  return {.stack = {site}, .label = what + " is read before it has a value"};
}

std::optional<std::string> UnsetDependence::variableThatDecides(std::span<const Address> earlier,
                                                                Address site, const Test& changed) {
  const auto changesWith = [&](std::size_t count) {
    experiment_.frameSite = site;
    experiment_.chosenVariables = count;
    const Transcript transcript = runWith(earlier);
    experiment_.frameSite = 0;
    return changed(transcript);
  };
  experiment_.variables.clear();
  if (!changesWith(SIZE_MAX) || experiment_.variables.empty()) return std::nullopt;
  const std::vector<std::string> names = experiment_.variables;
  return names[lastNeeded(names.size(), changesWith)];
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
  for (Evidence& evidence : findings.first(std::min(findings.size(), kMostFaultsExplained))) {
    // A rank in an endless loop cannot be stopped by the budget.
    if (!evidence.finding.isFault() || evidence.finding.code == "endless-loop") continue;
    job.machine = evidence.machine;
    job.schedule = evidence.schedule;
    const Machine other = job.machine == Machine{} ? Machine{Variation::OtherUnsetMemory} : Machine{};
    UnsetDependence(job, surroundings, kMostLoadToCompare).explain(evidence.finding, other);
  }
}

}  // namespace mpisim
