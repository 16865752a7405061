#include "simcore/engine/machines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "simcore/diagnosis/finding_log.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/diagnosis/silence.hpp"
#include "simcore/engine/layout_demand.hpp"
#include "simcore/engine/on_machine.hpp"
#include "simcore/engine/transcript.hpp"
#include "simcore/explore/check.hpp"

namespace mpisim {
namespace {

// In the units of Outcome::work. Beyond the first figure, the plain machine's work depends on jobs and
// shards.
constexpr std::uint64_t kMostWorkThatRepeats = 300'000;
constexpr std::uint64_t kLeastAllowance = 100'000;
constexpr std::uint64_t kLeastShare = 10'000;
// The other machines are tried even if the plain one has used up the time.
constexpr double kLeastSeconds = 3;

class MachineSearch {
 public:
  MachineSearch(const Job& job, const Surroundings& surroundings) : job_(job), surroundings_(surroundings) {}

  Outcome perform() {
    outcome_ = check(job_, surroundings_);
    endsAt_ = std::max(job_.search.timeLimit, secondsSpent() + kLeastSeconds);
    const std::uint64_t plainWork = std::min(outcome_.work, kMostWorkThatRepeats);
    allowance_ = std::max(kLeastAllowance, plainWork / 2);
    const std::vector<const MachineRow*> rows = machinesThatMatter();
    for (const MachineRow* row : rows) {
      if (std::ranges::count(outcome_.sampled, row->aspect->name) == 0)
        outcome_.sampled.emplace_back(row->aspect->name);
    }
    for (const Evidence& evidence : outcome_.findings) causes_.insert(causeOf(evidence.finding));
    // Whatever fails elsewhere may well follow from a fault that every machine shows.
    if (std::ranges::any_of(outcome_.findings, &Finding::isFault, &Evidence::finding))
      return std::move(outcome_);
    for (std::size_t i = 0; i < rows.size() && goesOn(); ++i) {
      const std::uint64_t share = std::max(kLeastShare, plainWork / 3 / rows.size());
      searchOn(*rows[i], std::min(share, allowance_ / (rows.size() - i) + 1));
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
    return allowance_ > 0 && !outcome_.refusal && outcome_.coverage != Coverage::Interrupted &&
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
  Job jobOn(Machine machine, std::uint64_t budget) const {
    Job job = job_;
    job.machine = machine;
    job.strict = false;
    job.search = {
        .keepGoing = job_.search.keepGoing, .timeLimit = endsAt_ - secondsSpent(), .budget = budget};
    job.silenced.push_back({std::string(kOutputDiffers)});
    return job;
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
    allowance_ -= std::min(allowance_, there.work);
    if (there.coverage == Coverage::Interrupted) outcome_.coverage = there.coverage;
    if (there.refusal)
      outcome_.remarks.push_back(fmt::format("Not checked where {}: {}", row.clause, *there.refusal));

    if (row.aspect->name == "nodes" && layoutIsRejected(job, there)) return;

    const bool hadFailed = hasFailed();
    for (Evidence& evidence : there.findings) adopt(row, std::move(evidence), 4 * budget);
    if (hadFailed || !hasFailed()) return;
    for (const Line& line : printed) surroundings_.print(line.rank, line.stream, line.text);
    outcome_.programStatus = std::max(there.programStatus, 1);
    if (!job_.search.keepGoing) outcome_.coverage = Coverage::StoppedAtFault;
  }

  bool layoutIsRejected(Job job, const Outcome& there) {
    const bool rejected = std::ranges::any_of(there.findings, [&](const Evidence& evidence) {
      job.schedule = evidence.schedule;
      return rejectsLayout(evidence.finding, [&] { return transcribe(job, surroundings_); });
    });
    const std::string remark =
        "The program needs a certain layout of ranks on nodes, so others were left out.";
    if (rejected && std::ranges::count(outcome_.remarks, remark) == 0) outcome_.remarks.push_back(remark);
    return rejected;
  }

  void adopt(const MachineRow& row, Evidence evidence, std::uint64_t budget) {
    if (!causes_.insert(causeOf(evidence.finding)).second) return;
    // A search of the plain machine that was cut short, or split, may only have missed it.
    Job plain = jobOn({}, budget);
    plain.schedule = evidence.schedule;
    const bool plainWasCovered = outcome_.coverage == Coverage::Complete && job_.search.shardCount == 1;
    if (plainWasCovered || !transcribe(plain, surroundings_).shows(evidence.finding)) {
      evidence.machine = row.machine;
      if (evidence.finding.isFault()) failedOn_.insert(row.aspect);
      blameMachine(row, evidence.finding);
    }
    if (!isSilenced(job_.silenced, evidence.finding)) outcome_.findings.push_back(std::move(evidence));
  }

  const Job& job_;
  const Surroundings& surroundings_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double endsAt_ = 0;
  std::uint64_t allowance_ = 0;  // of work, for all other machines
  std::set<std::uint64_t> causes_;
  std::set<const Aspect*> failedOn_;
  Outcome outcome_;
};

}  // namespace

Outcome checkOnMachines(const Job& job, const Surroundings& surroundings) {
  return MachineSearch(job, surroundings).perform();
}

Outcome followOnMachine(const Job& job, const Surroundings& surroundings) {
  const MachineRow* row = rowOf(job.machine);
  if (row == nullptr) return follow(job, surroundings);
  switchTo(job, surroundings);
  Outcome outcome = follow(job, surroundings);
  for (Evidence& evidence : outcome.findings) {
    evidence.machine = job.machine;
    blameMachine(*row, evidence.finding);
  }
  std::erase_if(outcome.findings,
                [&](const Evidence& each) { return isSilenced(job.silenced, each.finding); });
  if (outcome.findings.empty())
    outcome.remarks.push_back(fmt::format("This schedule runs on a machine where {}.", row->clause));
  return outcome;
}

}  // namespace mpisim
