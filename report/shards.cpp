#include "report/shards.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/refusal.hpp"

namespace mpisim {
namespace {

void requireOneSearch(const std::vector<NamedReport>& shards) {
  for (std::size_t i = 0; i < shards.size(); ++i) {
    const Report& report = shards[i].report;
    if (report.mode != Mode::Check) throw Refusal(shards[i].name + " is not a report of `mpisim check`");
    if (!report.missingShards.empty()) {
      throw Refusal(shards[i].name + " was combined while shards were missing; give the shards' own reports");
    }
    if (i == 0) continue;
    const NamedReport& previous = shards[i - 1];
    if (report.search != previous.report.search || report.shardCount != previous.report.shardCount) {
      throw Refusal(
          fmt::format("{} and {} are not shards of one search: the program, its input, the options or "
                      "mpisim's version differ",
                      previous.name, shards[i].name));
    }
    if (report.shard == previous.report.shard) {
      throw Refusal(fmt::format("{} and {} are both shard {}/{}", previous.name, shards[i].name, report.shard,
                                report.shardCount));
    }
  }
}

// "2, 5 to 8"
std::string missingShards(const std::vector<NamedReport>& shards) {
  std::string text;
  long next = 1;
  const auto skipTo = [&](long present) {
    if (present > next) text += fmt::format("{}{}", text.empty() ? "" : ", ", next);
    if (present > next + 1) text += fmt::format(" to {}", present - 1);
    next = present + 1;
  };
  for (const NamedReport& shard : shards) skipTo(shard.report.shard);
  skipTo(shards[0].report.shardCount + 1L);
  return text;
}

void addNew(std::vector<std::string>& texts, const std::vector<std::string>& more) {
  for (const std::string& text : more) {
    if (std::count(texts.begin(), texts.end(), text) == 0) texts.push_back(text);
  }
}

// A shard that finished sets no bound.
void addCoverage(Report& whole, const Report& part) {
  if (part.coverage != Coverage::Complete) {
    whole.coveredDeviations = whole.coverage == Coverage::Complete
                                  ? part.coveredDeviations
                                  : std::min(whole.coveredDeviations, part.coveredDeviations);
  }
  whole.coverage = std::max(whole.coverage, part.coverage);
  whole.randomSchedules += part.randomSchedules;
  whole.hopeless |= part.hopeless;
  whole.shardsWouldHelp |= part.shardsWouldHelp;
  whole.acceptsBounded &= part.acceptsBounded;
  if (!whole.standstill) whole.standstill = part.standstill;
}

}  // namespace

Report combineShards(std::vector<NamedReport> shards) {
  std::stable_sort(shards.begin(), shards.end(),
                   [](const auto& one, const auto& other) { return one.report.shard < other.report.shard; });
  requireOneSearch(shards);

  constexpr std::uint64_t kMostSchedules = std::uint64_t{1} << 63;
  Report whole = shards[0].report;
  for (auto shard = shards.begin() + 1; shard != shards.end(); ++shard) {
    const Report& part = shard->report;
    for (const ReportedFinding& finding : part.findings) whole.add(finding);
    whole.schedules += std::min(part.schedules, kMostSchedules - std::min(whole.schedules, kMostSchedules));
    addCoverage(whole, part);
    whole.bounded |= part.bounded;
    if (whole.programStatus == 0) whole.programStatus = part.programStatus;
    if (!whole.refusal) whole.refusal = part.refusal;
    addNew(whole.remarks, part.remarks);
    addNew(whole.sampled, part.sampled);
  }
  whole.missingShards = missingShards(shards);
  whole.shard = whole.shardCount = 1;
  whole.search.clear();
  return whole;
}

}  // namespace mpisim
