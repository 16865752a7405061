#include "report/json_report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "report/summary.hpp"
#include "report/words.hpp"
#include "simcore/choice/machine_table.hpp"
#include "support/refusal.hpp"

namespace mpisim {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kVersion = 1;
// `locations` repeats a place for this many of its ranks; `places` has them all.
constexpr std::size_t kMostLocationsOfAPlace = 16;

// In the order of the enumerations.
constexpr std::array kModes = {"run", "check", "follow"};
constexpr std::array kCoverages = {"complete",    "stopped-at-fault", "out-of-budget",
                                   "out-of-time", "out-of-memory",    "interrupted"};
constexpr std::array kKinds = {"deadlock", "error", "crash", "warning"};

template <class Enum, class Names>
Enum named(const Json& name, const Names& names) {
  const auto found = std::find(names.begin(), names.end(), name.get<std::string>());
  if (found == names.end()) throw Refusal("it has the unknown value " + name.dump());
  return static_cast<Enum>(found - names.begin());
}

Json orNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

std::string orEmpty(const Json& text) { return text.is_null() ? "" : text.get<std::string>(); }

Json placeJson(const ReportedPlace& place) {
  Json ranks = Json::array();
  for (const auto& [first, last] : rankRuns(place.ranks)) ranks.push_back(Json::array({first, last}));
  Json stack = Json::array();
  for (const SourceLine& frame : place.stack) {
    stack.push_back(
        {{"file", frame.file}, {"line", frame.line}, {"column", frame.column}, {"function", frame.function}});
  }
  return {{"ranks", ranks}, {"call", place.call}, {"label", place.label}, {"stack", stack}};
}

Json findingJson(const ReportedFinding& finding) {
  Json locations = Json::array();
  Json places = Json::array();
  for (const ReportedPlace& place : finding.places) {
    places.push_back(placeJson(place));
    const SourceLine where = place.where();
    for (std::size_t i = 0; i < std::clamp<std::size_t>(place.ranks.size(), 1, kMostLocationsOfAPlace); ++i) {
      locations.push_back({{"rank", place.ranks.empty() ? Json() : Json(place.ranks[i])},
                           {"file", where.file},
                           {"line", where.line}});
    }
  }
  const MachineRow* machine = rowOf(finding.machine);
  return {{"kind", kindName(finding.kind)},
          {"code", finding.code},
          {"message", finding.message},
          {"locations", locations},
          {"places", places},
          {"choices", finding.choices},
          {"machine", machine != nullptr ? Json(machine->name) : Json()},
          {"notes", finding.notes},
          {"fix", finding.fix},
          {"replay", orNull(finding.replay)},
          {"contrast_replay", orNull(finding.contrastReplay)}};
}

ReportedPlace placeFrom(const Json& json, int rankCount) {
  ReportedPlace place{.call = json.at("call"), .label = json.at("label")};
  for (const Json& run : json.at("ranks")) {
    const RankId first = run.at(0);
    const RankId last = run.at(1);
    if (first <= (place.ranks.empty() ? -1 : place.ranks.back()) || last >= rankCount) {
      throw Refusal("it has the impossible ranks " + run.dump());
    }
    for (RankId rank = first; rank <= last; ++rank) place.ranks.push_back(rank);
  }
  for (const Json& frame : json.at("stack")) {
    place.stack.push_back({frame.at("file"), frame.at("line"), frame.at("column"), frame.at("function")});
  }
  return place;
}

Json standstillJson(const ReportedStandstill& standstill) {
  Json json = {{"places", Json::array()}, {"last_lines", Json::array()}};
  for (const ReportedPlace& place : standstill.ranks) json["places"].push_back(placeJson(place));
  for (const auto& [rank, text] : standstill.lastLines)
    json["last_lines"].push_back({{"rank", rank}, {"text", text}});
  return json;
}

ReportedStandstill standstillFrom(const Json& json, int rankCount) {
  ReportedStandstill standstill;
  for (const Json& place : json.at("places")) standstill.ranks.push_back(placeFrom(place, rankCount));
  for (const Json& line : json.at("last_lines"))
    standstill.lastLines.push_back({line.at("rank"), line.at("text")});
  return standstill;
}

Json partialSearchJson(const Report& report) {
  return {{"covered_deviations", report.coveredDeviations},
          {"random_schedules", report.randomSchedules},
          {"hopeless", report.hopeless},
          {"shards_would_help", report.shardsWouldHelp},
          {"in_words", boundInWords(report)}};
}

void readPartialSearch(const Json& json, Report& report) {
  report.coveredDeviations = json.at("covered_deviations");
  report.randomSchedules = json.at("random_schedules");
  report.hopeless = json.at("hopeless");
  report.shardsWouldHelp = json.at("shards_would_help");
}

Json profileJson(const TimeProfile& profile) {
  Json json = {{"main_cause", mainCauseOf(profile).name}};
  for (const TimeCause& cause : kTimeCauses)
    json[std::string(cause.name) + "_seconds"] = profile.*cause.seconds;
  Json& path = json["critical_path"] = Json::array();
  for (const PathLine& line : profile.criticalPath) {
    path.push_back({{"file", line.where.file},
                    {"line", line.where.line},
                    {"function", line.where.function},
                    {"call", line.call},
                    {"rank", line.rank == kSeveralRanks ? Json() : Json(line.rank)},
                    {"computing_seconds", line.computing},
                    {"latency_seconds", line.latency},
                    {"bandwidth_seconds", line.bandwidth},
                    {"sleeping_seconds", line.sleeping}});
  }
  return json;
}

TimeProfile profileFrom(const Json& json) {
  TimeProfile profile;
  for (const TimeCause& cause : kTimeCauses)
    profile.*cause.seconds = json.at(std::string(cause.name) + "_seconds");
  for (const Json& line : json.at("critical_path")) {
    profile.criticalPath.push_back({{line.at("file"), line.at("line"), 0, line.at("function")},
                                    line.at("call"),
                                    line.at("rank").is_null() ? kSeveralRanks : line.at("rank").get<RankId>(),
                                    line.at("computing_seconds"),
                                    line.at("latency_seconds"),
                                    line.at("bandwidth_seconds"),
                                    line.at("sleeping_seconds")});
  }
  return profile;
}

Report reportFrom(const Json& json) {
  if (json.at("version") != kVersion) throw Refusal("its version is " + json.at("version").dump());
  Report report{.mode = named<Mode>(json.at("mode"), kModes),
                .program = json.at("program"),
                .arguments = json.at("arguments"),
                .ranks = json.at("ranks"),
                .strict = json.at("strict"),
                .assumesBuffering = json.value("assume_buffering", false),
                .acceptsBounded = json.value("accept_bounded", false),
                .coverage = named<Coverage>(json.at("coverage"), kCoverages),
                .bounded = json.at("bounded"),
                .sampled = json.value("sampled", std::vector<std::string>()),
                .schedules = json.at("schedules"),
                .simulatedSeconds = json.at("simulated_seconds"),
                .programStatus = json.at("program_status"),
                .remarks = json.at("remarks")};
  if (report.ranks < 1 || report.ranks > kMostRanks) throw Refusal("it has an impossible number of ranks");
  if (json.contains("refusal")) report.refusal = json.at("refusal").get<std::string>();
  if (json.contains("partial_search")) readPartialSearch(json.at("partial_search"), report);
  if (json.contains("standstill")) report.standstill = standstillFrom(json.at("standstill"), report.ranks);
  if (json.contains("missing_shards")) report.missingShards = json.at("missing_shards");
  if (json.contains("shard")) {
    report.shard = json.at("shard").at("index");
    report.shardCount = json.at("shard").at("count");
    report.search = json.at("shard").at("search");
    if (report.shard < 1 || report.shard > report.shardCount) throw Refusal("it has an impossible shard");
  }
  if (json.contains("summary")) {
    const Json& sums = json.at("summary");
    report.summary = {.computing = sums.at("computing_seconds"),
                      .waiting = sums.at("waiting_seconds"),
                      .sleeping = sums.at("sleeping_seconds"),
                      .messages = sums.at("messages"),
                      .bytes = sums.at("bytes"),
                      .instructions = sums.at("instructions")};
  }
  if (json.contains("profile")) report.profile = profileFrom(json.at("profile"));
  for (const Json& entry : json.at("findings")) {
    ReportedFinding finding{.kind = named<FindingKind>(entry.at("kind"), kKinds),
                            .code = entry.at("code"),
                            .message = entry.at("message"),
                            .notes = entry.at("notes"),
                            .fix = entry.at("fix"),
                            .choices = entry.at("choices"),
                            .replay = orEmpty(entry.at("replay")),
                            .contrastReplay = orEmpty(entry.at("contrast_replay"))};
    if (const MachineRow* row = machineNamed(orEmpty(entry.value("machine", Json()))))
      finding.machine = row->machine;
    for (const Json& place : entry.at("places")) finding.places.push_back(placeFrom(place, report.ranks));
    report.findings.push_back(std::move(finding));
  }
  return report;
}

}  // namespace

std::string reportJson(const Report& report) {
  Json json = {{"version", kVersion},
               {"verdict", report.verdict()},
               {"mode", kModes.at(static_cast<std::size_t>(report.mode))},
               {"program", report.program},
               {"arguments", report.arguments},
               {"ranks", report.ranks},
               {"strict", report.strict},
               {"assume_buffering", report.assumesBuffering},
               {"accept_bounded", report.acceptsBounded},
               {"coverage", kCoverages.at(static_cast<std::size_t>(report.coverage))},
               {"bounded", report.bounded},
               {"sampled", report.sampled},
               {"schedules", report.schedules},
               {"simulated_seconds", report.simulatedSeconds},
               {"program_status", report.programStatus}};
  if (report.mode == Mode::Check && report.coverage > Coverage::StoppedAtFault)
    json["partial_search"] = partialSearchJson(report);
  if (report.standstill) json["standstill"] = standstillJson(*report.standstill);
  if (report.shardCount > 1) {
    json["shard"] = {{"index", report.shard}, {"count", report.shardCount}, {"search", report.search}};
  }
  if (!report.missingShards.empty()) json["missing_shards"] = report.missingShards;
  if (report.mode == Mode::Run) {
    const RunSummary& sums = report.summary;
    json["summary"] = {{"computing_seconds", sums.computing},
                       {"waiting_seconds", sums.waiting},
                       {"sleeping_seconds", sums.sleeping},
                       {"messages", sums.messages},
                       {"bytes", sums.bytes},
                       {"instructions", sums.instructions}};
  }
  if (report.profile) json["profile"] = profileJson(*report.profile);
  json["findings"] = Json::array();
  for (const ReportedFinding& finding : report.findings) json["findings"].push_back(findingJson(finding));
  json["remarks"] = report.remarks;
  if (report.refusal) json["refusal"] = *report.refusal;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Report parseReportJson(std::string_view json, const std::string& name) {
  const std::string complaint = name + " is not a report that this mpisim wrote with --json: ";
  try {
    return reportFrom(Json::parse(json));
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw Refusal(complaint + std::string(cause.substr(cause.find("] ") + 2)));
  } catch (const Refusal& refusal) {
    throw Refusal(complaint + refusal.what());
  }
}

}  // namespace mpisim
