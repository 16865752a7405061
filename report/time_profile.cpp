#include "report/time_profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/python/names.hpp"
#include "report/report.hpp"
#include "report/words.hpp"

namespace mpisim {

const std::array<TimeCause, 6> kTimeCauses = {{
    {"computing", &TimeProfile::computing, ""},
    {"memory", &TimeProfile::memory,
     "Cores wait for data: go through arrays in the order in which they lie, and use data again while it is "
     "cached."},
    {"imbalance", &TimeProfile::imbalance,
     "Ranks wait while others compute: share the work more evenly, and let fewer parts wait for each other."},
    {"latency", &TimeProfile::latency,
     "Each message costs time, however short: send fewer and longer ones, and wait for fewer in turn."},
    {"bandwidth", &TimeProfile::bandwidth,
     "The data takes long to move: send less, spread it over more links, or compute while it travels."},
    {"sleeping", &TimeProfile::sleeping, ""},
}};

namespace {

// Below these, a run is all start-up, a loss is not worth advice, and a share is not worth a mention.
constexpr Seconds kShortestExplained = 100e-6;
constexpr double kLeastLoss = 0.2;
constexpr double kLeastShown = 0.05;
constexpr std::size_t kMostPathPartsShown = 4;

// A line may hold several copies of one call, as in an unrolled loop, and a method of mpi4py may make
// several.
std::vector<PathLine> linesOfPath(const std::vector<PathShare>& shares, Symbolizer& symbolizer) {
  std::vector<PathLine> lines;
  std::map<std::tuple<std::string, int, std::string, bool>, std::size_t> places;
  for (const PathShare& share : shares) {
    const SourceLine where = symbolizer.lineOf(share.site);
    const std::string call = callAsWritten(share.call, share.site, symbolizer);
    const auto [place, isNew] =
        places.try_emplace({where.file, where.line, call, share.sleeping > 0}, lines.size());
    PathLine& line = isNew ? lines.emplace_back(PathLine{where, call, share.rank}) : lines[place->second];
    line.rank = mainRankOf({line.rank, line.computing}, {share.rank, share.computing});
    line.computing += share.computing;
    line.latency += share.latency;
    line.bandwidth += share.bandwidth;
    line.sleeping += share.sleeping;
  }
  std::ranges::stable_sort(lines, std::greater(), &PathLine::total);
  return lines;
}

struct Part {
  Seconds seconds = 0;
  std::string words;
};

std::vector<Part> largestFirst(std::vector<Part> parts, Seconds whole) {
  std::erase_if(parts, [whole](const Part& part) { return part.seconds < kLeastShown * whole; });
  std::ranges::stable_sort(parts, std::greater(), &Part::seconds);
  return parts;
}

std::vector<Part> partsOfPath(const std::vector<PathLine>& lines) {
  std::vector<Part> parts;
  for (const PathLine& line : lines) {
    const std::string call = line.call.empty()      ? "the program's end"
                             : line.where.line == 0 ? line.call
                                                    : line.call + " at " + fileAndLine(line.where);
    const std::string who = line.rank == kSeveralRanks ? "" : fmt::format(" on rank {}", line.rank);
    parts.push_back({line.computing, fmt::format("computing{} before {}", who, call)});
    parts.push_back({line.latency, "latency in " + call});
    parts.push_back({line.bandwidth, "bandwidth in " + call});
    parts.push_back({line.sleeping, "sleeping" + who});
  }
  return parts;
}

}  // namespace

std::optional<TimeProfile> profileOf(const Outcome& outcome, int ranks, Symbolizer& symbolizer) {
  if (outcome.criticalPath.empty()) return std::nullopt;
  TimeProfile profile{.criticalPath = linesOfPath(outcome.criticalPath, symbolizer)};
  Seconds computing = 0;
  for (const PathLine& line : profile.criticalPath) {
    computing += line.computing;
    profile.latency += line.latency;
    profile.bandwidth += line.bandwidth;
    profile.sleeping += line.sleeping;
  }
  const RunSummary& sums = outcome.summary;
  // Computation that messages hide is not on the path, and costs nothing.
  const Seconds balanced = std::min(computing, sums.computing / ranks);
  profile.imbalance = computing - balanced;
  if (balanced > 0) profile.memory = balanced * std::min(sums.stalled / sums.computing, 1.0);
  profile.computing = balanced - profile.memory;
  return profile;
}

const TimeCause& mainCauseOf(const TimeProfile& profile) {
  return *std::ranges::max_element(kTimeCauses, {},
                                   [&](const TimeCause& cause) { return profile.*cause.seconds; });
}

std::string profileInWords(const TimeProfile& profile) {
  Seconds whole = 0;
  Part loss;
  std::vector<Part> causes;
  for (const TimeCause& cause : kTimeCauses) {
    const Seconds seconds = profile.*cause.seconds;
    whole += seconds;
    causes.push_back({seconds, cause.name});
    if (*cause.advice != '\0' && seconds > loss.seconds) loss = {seconds, cause.advice};
  }
  if (whole < kShortestExplained || loss.seconds < kLeastLoss * whole) return "";

  std::vector<std::string> shares;
  for (const Part& part : largestFirst(causes, whole))
    shares.push_back(fmt::format("{} ({:.0f}%)", part.words, 100 * part.seconds / whole));
  std::string text = fmt::format("the time went to {}\n{}", listInWords(shares), loss.words);
  std::vector<Part> path = largestFirst(partsOfPath(profile.criticalPath), whole);
  path.resize(std::min(path.size(), kMostPathPartsShown));
  if (!path.empty()) text += "\nOn the critical path, the chain of steps that ends last:";
  for (const Part& part : path) text += fmt::format("\n{:5.0f}%  {}", 100 * part.seconds / whole, part.words);
  return text;
}

}  // namespace mpisim
