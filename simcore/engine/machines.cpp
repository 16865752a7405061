#include "simcore/engine/machines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "simcore/diagnosis/finding_log.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/diagnosis/silence.hpp"
#include "simcore/engine/allowance.hpp"
#include "simcore/engine/layout_demand.hpp"
#include "simcore/engine/on_machine.hpp"
#include "simcore/engine/transcript.hpp"
#include "simcore/engine/unset_dependence.hpp"
#include "simcore/explore/check.hpp"

namespace mpisim {
namespace {

// The other machines are tried even if the plain one has used up the time.
constexpr double kLeastSeconds = 3;

class MachineSearch {
 public:
  MachineSearch(const Job& job, const Surroundings& surroundings) : job_(job), surroundings_(surroundings) {}

  Outcome perform() {
    outcome_ = check(job_, surroundings_);
    endsAt_ = std::max(job_.search.timeLimit, secondsSpent() + kLeastSeconds);
    Allowance allowance(job_.ranks, outcome_, surroundings_.heartbeat);
    for (const Evidence& evidence : outcome_.findings) causes_.insert(causeOf(evidence.finding));
    // Whatever fails elsewhere may well follow from a fault that every machine shows.
    const bool faulty = std::ranges::any_of(outcome_.findings, &Finding::isFault, &Evidence::finding);
    if (faulty && !allowance.plainIsALongRun()) explainFaults(jobOn({}), surroundings_, outcome_.findings);
    if (!faulty && goesOn()) compareFills(allowance);
    const std::vector<const MachineRow*> rows = machinesThatMatter();
    for (const MachineRow* row : rows) {
      // Every program has unset memory, but few read it.
      if (row->machine.variation != Variation::OtherUnsetMemory) noteSampled(*row->aspect);
      if (!faulty && goesOn() && !allowance.isOverdrawn())
        searchOn(*row, allowance.budgetFor(*row, rows.size()));
    }
    return std::move(outcome_);
  }

 private:
  struct Line {
    RankId rank;
    int stream;
    std::string text;
  };

  double secondsSpent() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  bool counts(const Finding& finding) const { return finding.isFault() || job_.strict; }
  bool hasFailed() const {
    return std::ranges::any_of(outcome_.findings, [&](const Evidence& each) { return counts(each.finding); });
  }
  bool goesOn() const {
    return !outcome_.refusal && !outcome_.standstill && outcome_.coverage != Coverage::Interrupted &&
           outcome_.coverage != Coverage::OutOfMemory && (job_.search.keepGoing || !hasFailed());
  }

  std::vector<const MachineRow*> machinesThatMatter() const {
    std::vector<const MachineRow*> rows;
    for (const MachineRow& row : contrastingMachines()) {
      if (job_.ranks >= row.leastRanks &&
          std::ranges::count(outcome_.variationsUsed, row.machine.variation) > 0)
        rows.push_back(&row);
    }
    return rows;
  }

  // Every shard does all of it in one process, so that its result depends on neither.
  Job jobOn(Machine machine, std::uint64_t budget = 0) const {
    Job job = job_;
    job.machine = machine;
    job.strict = false;
    job.search = {
        .keepGoing = job_.search.keepGoing, .timeLimit = endsAt_ - secondsSpent(), .budget = budget};
    job.silenced.push_back({std::string(kOutputDiffers)});
    return job;
  }

  void noteSampled(const Aspect& aspect) {
    if (std::ranges::count(outcome_.sampled, aspect.name) == 0) outcome_.sampled.emplace_back(aspect.name);
  }

  void compareFills(Allowance& allowance) {
    UnsetDependence dependence(jobOn({}), surroundings_, allowance.loadToCompare());
    allowance.measure(dependence.reference());
    if (!dependence.hasUnsetMemory()) return;
    if (outcome_.schedules > 1 || job_.search.shardCount > 1)
      outcome_.variationsUsed.push_back(Variation::OtherUnsetMemory);
    for (const OtherFill fill : {kFillOfZeros, kFillOfOnes}) {
      const MachineRow& row = *rowOf({Variation::OtherUnsetMemory, fill});
      if (!dependence.reference().whole) noteSampled(*row.aspect);
      if (allowance.isOverdrawn()) return;
      if (fill != kFillOfZeros && !allowance.grantsWholeExecution()) return;
      auto [fails, warning] = dependence.compareWith(row);
      if (fails || warning) noteSampled(*row.aspect);
      if (fails) return searchOn(row, 2 * allowance.budgetOfOneExecution());
      if (!warning) continue;
      if (!isSilenced(job_.silenced, *warning))
        outcome_.findings.push_back({std::move(*warning), {}, Schedule(), row.machine});
      if (!job_.search.keepGoing && hasFailed()) outcome_.coverage = Coverage::StoppedAtFault;
      return;
    }
  }

  void searchOn(const MachineRow& row, std::uint64_t budget) {
    // One mistaken assumption fails in another way on each machine.
    if (failedOn_.contains(row.aspect)) return;
    std::vector<Line> printed;
    Surroundings quiet = surroundings_;
    quiet.print = [&](RankId rank, int stream, std::string_view text) {
      printed.push_back({rank, stream, std::string(text)});
    };
    const Job job = jobOn(row.machine, budget);
    switchTo(job, quiet);
    Outcome there = check(job, quiet);
    if (there.coverage == Coverage::Interrupted) outcome_.coverage = there.coverage;
    if (there.refusal)
      outcome_.remarks.push_back(fmt::format("Not checked where {}: {}", row.clause, *there.refusal));

    if (row.aspect->name == "nodes" && layoutIsRejected(job, there)) return;

    const bool hadFailed = hasFailed();
    for (Evidence& evidence : there.findings) adopt(row, std::move(evidence));
    if (hadFailed || !hasFailed()) return;
    for (const Line& line : printed) surroundings_.print(line.rank, line.stream, line.text);
    outcome_.programStatus = std::max(there.programStatus, 1);
    if (!job_.search.keepGoing) outcome_.coverage = Coverage::StoppedAtFault;
  }

  bool layoutIsRejected(Job job, const Outcome& there) {
    const bool rejected = std::ranges::any_of(there.findings, [&](const Evidence& evidence) {
      job.schedule = evidence.schedule;
      return rejectsLayout(evidence.finding,
                           [&] { return transcribe(job, surroundings_, kMostLoadToCompare); });
    });
    const std::string remark =
        "The program needs a certain layout of ranks on nodes, so others were left out.";
    if (rejected && std::ranges::count(outcome_.remarks, remark) == 0) outcome_.remarks.push_back(remark);
    return rejected;
  }

  void adopt(const MachineRow& row, Evidence evidence) {
    if (!causes_.insert(causeOf(evidence.finding)).second) return;
    // A search of the plain machine that was cut short, or split, may only have missed it.
    Job plain = jobOn({});
    plain.schedule = evidence.schedule;
    const bool plainWasCovered = outcome_.coverage == Coverage::Complete && job_.search.shardCount == 1;
    if (plainWasCovered || !transcribe(plain, surroundings_, kMostLoadToCompare).shows(evidence.finding)) {
      evidence.machine = row.machine;
      noteSampled(*row.aspect);
      if (evidence.finding.isFault()) failedOn_.insert(row.aspect);
      blameMachine(row, evidence.finding);
      if (row.machine.variation == Variation::OtherUnsetMemory)
        explainFaults(plain, surroundings_, {&evidence, 1});
    }
    if (!isSilenced(job_.silenced, evidence.finding)) outcome_.findings.push_back(std::move(evidence));
  }

  const Job& job_;
  const Surroundings& surroundings_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double endsAt_ = 0;
  std::set<std::uint64_t> causes_;
  std::set<const Aspect*> failedOn_;
  Outcome outcome_;
};

// So that a replay says what the search said.
void lookAtUnsetMemory(Job job, const Surroundings& surroundings, Outcome& outcome) {
  const bool otherFill = job.machine.variation == Variation::OtherUnsetMemory;
  if (std::ranges::any_of(outcome.findings, &Finding::isFault, &Evidence::finding)) {
    if (otherFill || job.machine == Machine{}) explainFaults(job, surroundings, outcome.findings);
  } else if (otherFill) {
    const Machine machine = std::exchange(job.machine, {});
    if (auto finding =
            UnsetDependence(job, surroundings, kMostLoadToCompare).compareWith(*rowOf(machine)).warning)
      outcome.findings.push_back({std::move(*finding), outcome.schedule, std::nullopt, machine});
  }
}

}  // namespace

Outcome checkOnMachines(const Job& job, const Surroundings& surroundings) {
  return MachineSearch(job, surroundings).perform();
}

Outcome followOnMachine(const Job& job, const Surroundings& surroundings) {
  const MachineRow* row = rowOf(job.machine);
  if (row != nullptr) switchTo(job, surroundings);
  Outcome outcome = follow(job, surroundings);
  for (Evidence& evidence : outcome.findings) {
    evidence.machine = job.machine;
    if (row != nullptr) blameMachine(*row, evidence.finding);
  }
  if (!job.underDebugger && !job.pauseAtOpenChoice && !outcome.refusal &&
      outcome.coverage == Coverage::Complete)
    lookAtUnsetMemory(job, surroundings, outcome);
  std::erase_if(outcome.findings,
                [&](const Evidence& each) { return isSilenced(job.silenced, each.finding); });
  if (row != nullptr && outcome.findings.empty())
    outcome.remarks.push_back(fmt::format("This schedule runs on a machine where {}.", row->clause));
  return outcome;
}

}  // namespace mpisim
