#include "report/html/execution_page.hpp"

#include <zlib.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "report/html/page.hpp"
#include "report/html/recording.hpp"
#include "report/python/names.hpp"
#include "report/words.hpp"
#include "simcore/choice/machine_table.hpp"

namespace mpisim {
namespace {

using nlohmann::json;

constexpr int kDataVersion = 1;
constexpr std::size_t kMostRanksPerPlace = 64;
constexpr std::size_t kMostWaits = 4096;
constexpr std::size_t kMostChoices = 200;
constexpr std::size_t kMostPathLines = 5;
constexpr int kCompressionLevel = 3;

// The bytes of a typed array, deflated, in base 64.
template <class T>
std::string packed(const std::vector<T>& values) {
  const uLong size = values.size() * sizeof(T);
  uLongf length = compressBound(size);
  std::vector<Bytef> deflated(length);
  if (compress2(deflated.data(), &length, reinterpret_cast<const Bytef*>(values.data()), size,
                kCompressionLevel) != Z_OK) {
    throw std::bad_alloc();
  }
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<const Bytef*, 6, 8>>;
  return {Base64(deflated.data()), Base64(deflated.data() + length)};
}

json indexOrNull(std::optional<std::size_t> index) { return index ? json(*index) : json(); }

template <class T>
std::span<const T> firstOf(const std::vector<T>& all, std::size_t most) {
  return {all.data(), std::min(all.size(), most)};
}

json trafficData(const Traffic& traffic) {
  json cells = json::array();
  for (int index = 0; index < std::ssize(traffic.cells); ++index) {
    const TrafficCell& cell = traffic.cells[index];
    if (cell.messages)
      cells.push_back({index / traffic.side, index % traffic.side, cell.messages, cell.bytes});
  }
  return {{"ranksPerCell", traffic.ranksPerCell}, {"cells", cells}};
}

json rankTimesData(const RankTimes& times) {
  json rows = json::array();
  for (const RankTime& row : times.rows) rows.push_back({row.alive, row.waiting, row.sleeping, row.stalled});
  return {{"ranksPerRow", times.ranksPerRow}, {"rows", rows}};
}

json threadTimesData(const ThreadTimes& times) {
  json rows = json::array();
  for (const ThreadTime& row : times.rows) rows.push_back({row.rank, row.thread, row.seconds});
  return {{"threads", times.threads}, {"rows", rows}};
}

json overviewData(const Overview& overview) {
  return {{"until", overview.until},
          {"ranksPerRow", overview.ranksPerRow},
          {"rows", overview.rows},
          {"columns", overview.columns},
          {"shares", packed(overview.shares)}};
}

json eventData(const EventColumns& events) {
  return {{"kind", packed(events.kind)},       {"rank", packed(events.rank)},
          {"origin", packed(events.origin)},   {"operation", packed(events.operation)},
          {"request", packed(events.request)}, {"peer", packed(events.peer)},
          {"tag", packed(events.tag)},         {"link", packed(events.link)},
          {"time", packed(events.time)},       {"bytes", packed(events.bytes)}};
}

std::string summaryOf(const Report& report) {
  const std::string ranks = counted(report.ranks, "rank");
  if (report.mode == Mode::Check) return ranks + ", " + counted(report.schedules, "schedule") + " covered";
  if (report.mode == Mode::Follow) return ranks + ", one schedule replayed";
  return ranks + ", " + durationInWords(report.simulatedSeconds) + " of simulated time, " +
         counted(report.summary.messages, "message") + ", " + sizeInWords(report.summary.bytes);
}

class PageData {
 public:
  explicit PageData(const Report& report) : report_(report) {}

  json build(const std::vector<PicturedExecution>& executions, const std::vector<Scene>& scenes) {
    json data = {
        {"version", kDataVersion},       {"title", commandLineOf(report_.program, report_.arguments)},
        {"ranks", report_.ranks},        {"verdict", report_.verdict()},
        {"summary", summaryOf(report_)}, {"remarks", report_.remarks},
        {"findings", json::array()}};
    if (report_.refusal) data["remarks"].push_back(*report_.refusal);
    for (std::size_t index = 0; index < scenes.size(); ++index) {
      data["findings"].push_back(findingData(report_.findings[index], scenes[index]));
    }
    for (const PicturedExecution& execution : executions) {
      data["executions"].push_back(executionData(execution));
    }
    data["profile"] = report_.profile ? profileData(*report_.profile) : json();
    data["sources"] = sourceData();
    return data;
  }

 private:
  json lineData(const SourceLine& line) {
    if (line.line == 0) return {{"line", 0}};
    auto known = std::find(files_.begin(), files_.end(), line.file);
    if (known == files_.end()) known = files_.insert(known, line.file);
    return {{"source", known - files_.begin()}, {"line", line.line}};
  }

  json sourceData() {
    SourceFiles sources;
    json data = json::array();
    for (const std::string& file : files_) data.push_back({{"name", file}, {"lines", sources.lines(file)}});
    return data;
  }

  json profileData(const TimeProfile& profile) {
    json causes = json::array();
    for (const TimeCause& cause : kTimeCauses)
      causes.push_back({{"name", cause.name}, {"seconds", profile.*cause.seconds}, {"advice", cause.advice}});
    json path = json::array();
    for (const PathLine& line : firstOf(profile.criticalPath, kMostPathLines)) {
      const json seconds = {{"computing", line.computing},
                            {"latency", line.latency},
                            {"bandwidth", line.bandwidth},
                            {"sleeping", line.sleeping}};
      path.push_back(lineData(line.where));
      path.back().update({{"call", line.call},
                          {"rank", line.rank == kSeveralRanks ? json() : json(line.rank)},
                          {"seconds", seconds}});
    }
    return {{"causes", causes}, {"needsAdvice", !profileInWords(profile).empty()}, {"path", path}};
  }

  json findingData(const ReportedFinding& finding, const Scene& scene) {
    json places = json::array();
    for (const ReportedPlace& place : finding.places) {
      places.push_back(lineData(place.where()));
      places.back().update({{"ranks", firstOf(place.ranks, kMostRanksPerPlace)},
                            {"who", place.ranks.empty() ? "" : ranksInWords(place.ranks)},
                            {"call", place.call},
                            {"label", place.label}});
    }
    std::set<std::pair<RankId, RankId>> waits;
    for (const auto& [from, to] : firstOf(finding.waits, kMostWaits)) waits.emplace(from, to);
    std::vector<std::string> notes = finding.notes;
    if (const MachineRow* row = rowOf(finding.machine))
      notes.insert(notes.begin(), "This happens on a machine where " + std::string(row->clause) + ".");
    return {{"kind", kindName(finding.kind)},
            {"code", finding.code},
            {"message", finding.message},
            {"places", places},
            {"notes", notes},
            {"fix", finding.fix},
            {"waits", waits},
            {"execution", indexOrNull(scene.execution)},
            {"contrast", indexOrNull(scene.contrast)}};
  }

  json executionData(const PicturedExecution& execution) {
    const Recording& recording = execution.recording;
    Symbolizer symbolizer(execution.modules);
    json origins = json::array();
    for (const TraceOrigin& origin : recording.origins) {
      origins.push_back(lineData(symbolizer.lineOf(origin.site)));
      origins.back().update(
          {{"call", callAsWritten(origin.call, origin.site, symbolizer)}, {"callInC", origin.call}});
    }
    json choices = json::array();
    for (Decision decision : firstOf(execution.decisive, kMostChoices)) {
      decision.call = callAsWritten(decision.call, decision.site, symbolizer);
      const std::string where =
          lineInWords(symbolizer.lineOf(decision.site), files_.empty() ? "" : files_[0]);
      choices.push_back(
          {{"rank", decision.key.rank},
           {"operation", decision.key.kind == ChoiceKind::File ? json() : json(decision.key.operation)},
           {"text", describe(decision, where)}});
    }
    json findings = json::array();
    for (const ReportedFinding& finding : execution.findings) findings.push_back(findingData(finding, {}));
    return {{"timed", execution.timed},
            {"faulty", execution.faulty},
            {"deadlocked", execution.deadlocked},
            {"complete", recording.complete},
            {"eventCount", recording.eventCount},
            {"keptCount", recording.events.kind.size()},
            {"events", eventData(recording.events)},
            {"origins", origins},
            {"texts", recording.texts},
            {"startCut", recording.startCut},
            {"outputCut", recording.outputCut},
            {"choices", choices},
            {"findings", findings},
            {"rankTimes", rankTimesData(recording.rankTimes)},
            {"threadTimes", threadTimesData(recording.threadTimes)},
            {"overview", recording.overview ? overviewData(*recording.overview) : json()},
            {"traffic", trafficData(recording.traffic)}};
  }

  const Report& report_;
  std::vector<std::string> files_;
};

}  // namespace

std::string executionPage(const Report& report, const std::vector<PicturedExecution>& executions,
                          const std::vector<Scene>& scenes) {
  return renderPage(Page::Execution, PageData(report).build(executions, scenes));
}

}  // namespace mpisim
