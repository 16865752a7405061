// An Outcome in the user's terms: source lines for addresses, and one finding for each cause.
#pragma once

#include "debuginfo/symbolizer.hpp"
#include "report/time_profile.hpp"
#include "simcore/job/job.hpp"
#include "simcore/job/outcome.hpp"

namespace mpisim {

struct ReportedPlace {
  std::vector<RankId> ranks;
  std::vector<SourceLine> stack;  // innermost first; may be empty
  std::string call;
  std::string label;

  SourceLine where() const { return stack.empty() ? SourceLine{} : stack.front(); }
};

struct ReportedFinding {
  FindingKind kind = FindingKind::Error;
  std::string code;
  std::string message;
  std::vector<ReportedPlace> places;
  std::vector<std::string> notes;
  std::string fix;
  std::vector<Wait> waits;
  std::vector<std::string> choices;  // where its schedule leaves the natural one, in words
  Schedule schedule;
  std::optional<Schedule> contrast;
  Machine machine;     // of `schedule`
  std::string replay;  // these two are paths of schedule files; empty if none was saved
  std::string contrastReplay;
};

struct ReportedStandstill {
  std::vector<ReportedPlace> ranks;
  std::vector<Standstill::LastLine> lastLines;
};

constexpr int kMostRanks = 16'000'000;

// The command's exit statuses.
constexpr int kExitOk = 0;
constexpr int kExitFault = 1;
constexpr int kExitRefused = 2;
constexpr int kExitIncomplete = 3;

struct Report {
  Mode mode = Mode::Run;
  std::string program;  // as the user named it
  std::vector<std::string> arguments;
  int ranks = 1;
  bool strict = false;
  bool assumesBuffering = false;
  bool acceptsBounded = false;
  int shard = 1;
  int shardCount = 1;
  std::string search;         // the same for the shards of one search; empty if it is not split
  std::string missingShards;  // of a combined report, such as "2, 5 to 8"

  std::vector<ReportedFinding> findings;  // faults, then warnings; each in the order found
  Coverage coverage = Coverage::Complete;
  bool bounded = false;              // as in Outcome
  std::vector<std::string> sampled;  // likewise
  std::uint64_t schedules = 1;
  int coveredDeviations = -1;  // these five as in Outcome
  std::uint64_t randomSchedules = 0;
  bool hopeless = false;
  bool shardsWouldHelp = false;
  std::optional<ReportedStandstill> standstill;
  Seconds simulatedSeconds = 0;
  RunSummary summary;
  std::optional<TimeProfile> profile;
  int programStatus = 0;
  std::vector<std::string> remarks;
  std::optional<std::string> refusal;  // with its source line

  bool fails(const ReportedFinding& finding) const { return strict || finding.kind != FindingKind::Warning; }
  const ReportedFinding* firstFailure() const;
  // The search ended where it does on every machine, with all covered up to a bound.
  bool isBoundedAnswer() const {
    return coverage == Coverage::OutOfBudget && coveredDeviations >= 0 && !standstill &&
           missingShards.empty();
  }
  // The kind of the first failure, or else "refused", "incomplete" or "ok".
  std::string verdict() const;
  int exitStatus() const;
  // Folds the finding into an earlier one with the same code and source lines, if there is one.
  void add(ReportedFinding finding);
};

// Leaves `program`, `arguments` and `search` to the caller.
Report makeReport(const Job& job, const Outcome& outcome, Symbolizer& symbolizer);
ReportedPlace reportedPlace(const Place& place, Symbolizer& symbolizer);

// "deadlock", "error", "crash" or "warning"
const char* kindName(FindingKind kind);
// "ring.c:12"
std::string fileAndLine(const SourceLine& line);
// "line 12" if it lies in `homeFile`, or else "line 12 of ring.c"
std::string lineInWords(const SourceLine& line, const std::string& homeFile);

}  // namespace mpisim
