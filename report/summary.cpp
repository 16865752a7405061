#include "report/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/words.hpp"
#include "simcore/choice/machine_table.hpp"

namespace mpisim {
namespace {

std::string timeShares(const RunSummary& summary) {
  const Seconds total = summary.computing + summary.waiting + summary.sleeping;
  if (total <= 0) return "";
  const auto share = [total](Seconds part, const char* name) {
    return fmt::format("{:.0f}% {}", 100 * part / total, name);
  };
  return fmt::format(" ({}, {}{})", share(summary.computing, "computing"), share(summary.waiting, "waiting"),
                     summary.sleeping > 0 ? ", " + share(summary.sleeping, "sleeping") : "");
}

std::string whyIncomplete(const Report& report) {
  if (report.coverage == Coverage::OutOfBudget)
    return report.hopeless ? "there are far too many to try them all" : "the budget of work ran out";
  if (report.coverage == Coverage::OutOfTime) return "the time limit was reached";
  if (report.coverage == Coverage::OutOfMemory) return "the memory limit was reached";
  return "it was interrupted";
}

bool samplesMpi(const Report& report) {
  return std::any_of(report.sampled.begin(), report.sampled.end(), [](const std::string& name) {
    const Aspect* aspect = aspectNamed(name);
    return aspect == nullptr || aspect->kind != Aspect::Kind::Hardware;
  });
}

std::string samplesInWords(const Report& report) {
  std::vector<std::string> parts;
  for (const std::string& name : report.sampled) {
    const Aspect* aspect = aspectNamed(name);
    parts.emplace_back(aspect != nullptr ? aspect->words : name);
  }
  return parts.empty() ? "" : ", with only samples of " + listInWords(parts);
}

// "1 deadlock, 2 errors and 1 warning"
std::string tally(const Report& report) {
  std::vector<std::string> parts;
  for (const FindingKind kind :
       {FindingKind::Deadlock, FindingKind::Error, FindingKind::Crash, FindingKind::Warning}) {
    if (kind == FindingKind::Warning && report.firstFailure() == nullptr) parts.emplace_back("no fault");
    const auto count = std::count_if(report.findings.begin(), report.findings.end(),
                                     [kind](const auto& one) { return one.kind == kind; });
    if (count > 0) parts.push_back(counted(count, kindName(kind)));
  }
  return listInWords(parts);
}

std::string unfinishedSearch(const Report& report) {
  std::string text = ", but " + whyIncomplete(report);
  if (report.coveredDeviations < 0) return text;
  const std::string shard = fmt::format(", as far as shard {}/{} goes,", report.shard, report.shardCount);
  text += fmt::format("; that covers{} {}", report.shardCount > 1 ? shard : "", boundInWords(report));
  return report.exitStatus() == kExitOk ? text + "; this bounded answer is accepted" : text;
}

std::string searchSummary(const Report& report) {
  const std::string ranks = counted(report.ranks, "rank");
  if (report.standstill) {
    const std::string unended =
        fmt::format("the program had not ended once on {} when {}", ranks, whyIncomplete(report));
    return report.findings.empty() ? unended : tally(report) + ", and " + unended;
  }
  const bool saturated = report.schedules >= std::uint64_t{1} << 63;
  const std::string schedules = (saturated ? "more than " : "") + counted(report.schedules, "schedule");
  const std::string summary = fmt::format("{} in {} on {}", tally(report), schedules, ranks);
  if (!report.missingShards.empty()) return summary + ", but shards are missing: " + report.missingShards;
  if (report.coverage == Coverage::StoppedAtFault) return summary + "; --keep-going looks for more";
  if (report.coverage != Coverage::Complete) return summary + unfinishedSearch(report);
  if (report.shardCount > 1) {
    return fmt::format("{}; that is all of shard {}/{}, and mpisim combine gives the verdict of all shards",
                       summary, report.shard, report.shardCount);
  }
  if (report.bounded) return summary + ", within the bound noted above" + samplesInWords(report);
  return fmt::format("{}; that covers {} for this input{}", summary,
                     samplesMpi(report) ? "every schedule" : "all that MPI allows", samplesInWords(report));
}

std::string runSummary(const Report& report) {
  const std::string ranks = counted(report.ranks, "rank");
  const bool cutShort = report.exitStatus() == kExitIncomplete;
  if (report.mode == Mode::Follow) {
    return fmt::format("{} in this schedule on {}{}", tally(report), ranks,
                       cutShort ? ", but " + whyIncomplete(report) : "");
  }
  const std::string time = durationInWords(report.simulatedSeconds);
  if (report.exitStatus() == kExitFault) {
    return fmt::format("{} on {}, in {} of simulated time", tally(report), ranks, time);
  }
  if (cutShort) return fmt::format("{} after {} of simulated time", whyIncomplete(report), time);
  return fmt::format("{} took {} of simulated time{} and sent {} ({})", ranks, time,
                     timeShares(report.summary), counted(report.summary.messages, "message"),
                     sizeInWords(report.summary.bytes));
}

}  // namespace

std::string summaryOf(const Report& report) {
  return (report.mode == Mode::Check ? searchSummary(report) : runSummary(report)) +
         (report.assumesBuffering ? ", assuming that standard sends are buffered" : "");
}

std::string boundInWords(const Report& report) {
  if (report.coveredDeviations < 0) return "";
  std::string covered = report.coveredDeviations == 0
                            ? "the natural schedule"
                            : "every schedule that departs from the natural one in at most " +
                                  counted(report.coveredDeviations, "choice");
  if (report.randomSchedules == 0) return covered;
  return fmt::format("{}, and {} beyond that", covered, counted(report.randomSchedules, "random schedule"));
}

std::vector<std::string> adviceOn(const Report& report) {
  const bool outOfTime = report.coverage == Coverage::OutOfTime;
  if (report.exitStatus() != kExitIncomplete || !report.missingShards.empty()) return {};
  if (report.standstill) {
    return {"If it should have ended by now, check the conditions of the loops around the lines above.",
            outOfTime ? "If it only needs longer, use a smaller input or allow more time."
                      : "If it only needs longer, use a smaller input."};
  }
  if (report.mode != Mode::Check) return {};
  std::vector<std::string> lines;
  if (report.coveredDeviations >= 0) {
    lines.emplace_back(
        "A choice is, say, which message a wildcard receive takes; the natural schedule always takes the "
        "first option.");
  }
  lines.emplace_back("This is not a pass: a schedule that was not tried may still fail. To cover more:");
  lines.emplace_back(report.ranks > 4
                         ? "  - use fewer ranks or a smaller input; most mistakes show on 2 to 4 ranks"
                     : report.ranks > 2 ? "  - use a smaller input, or fewer ranks"
                                        : "  - use a smaller input");
  if (report.coverage == Coverage::OutOfBudget)
    lines.emplace_back("  - allow more work: --budget 10 is ten times the default");
  if (outOfTime) lines.emplace_back("  - allow more time with --time-limit SECONDS");
  if (report.shardsWouldHelp)
    lines.emplace_back(
        "  - split the search over machines with --shard K/N, and join the parts with mpisim combine");
  if (report.isBoundedAnswer())
    lines.emplace_back("Where this much is enough, --accept-bounded makes it a pass.");
  return lines;
}

}  // namespace mpisim
