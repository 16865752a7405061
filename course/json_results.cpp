// SARIF 2.1.0 and Gradescope's results.json.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

#include "course/marks.hpp"

namespace mpisim {
namespace {

using Json = nlohmann::ordered_json;

std::string textOf(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string uriOf(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain =
        std::isalnum(byte) != 0 || std::string_view("/-._~").find(letter) != std::string_view::npos;
    uri += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// In a SARIF message, "](" would make a link, and a single brace a placeholder.
Json messageOf(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '(' && escaped.ends_with(']')) escaped += ' ';
    escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }
  return {{"text", escaped}};
}

Json locationOf(const Spot& spot) {
  Json location;
  location["physicalLocation"]["artifactLocation"]["uri"] = uriOf(spot.file);
  location["physicalLocation"]["region"]["startLine"] = spot.line;
  if (!spot.label.empty()) location["message"] = messageOf(spot.label);
  return location;
}

// GitHub wants all three texts, and shows the Markdown beside an alert.
Json sarifRule(const std::string& id, const RuleDescription& description) {
  return {{"id", id},
          {"shortDescription", messageOf(description.title)},
          {"fullDescription", messageOf(description.summary)},
          {"help", {{"text", description.help}, {"markdown", description.help}}},
          {"defaultConfiguration", {{"level", "error"}}}};
}

Json sarifResult(const TestResult& result) {
  Json locations = Json::array();
  for (const Spot& spot : result.spots) {
    if (spot.line > 0) locations.push_back(locationOf(spot));
  }
  locations.push_back(locationOf({result.file, result.line, "the test " + result.name}));
  Json entry = {{"ruleId", result.rule},
                {"level", "error"},
                {"message", messageOf(result.name + ": " + result.summary)},
                {"locations", Json::array({locations[0]})}};
  for (std::size_t i = 1; i < locations.size(); ++i) {
    locations[i]["id"] = i;
    entry["relatedLocations"].push_back(locations[i]);
  }
  return entry;
}

}  // namespace

std::string sarifJson(const std::vector<TestResult>& results, const LessonSource& lessonOf) {
  Json run;
  Json& driver = run["tool"]["driver"];
  driver = {{"name", "mpisim"}, {"version", MPISIM_VERSION}, {"rules", Json::array()}};
  Json entries = Json::array();
  std::set<std::string> rules;
  for (const TestResult& result : results) {
    if (result.status == Status::Passed) continue;
    if (rules.insert(result.rule).second)
      driver["rules"].push_back(sarifRule(result.rule, describeRule(result.rule, lessonOf)));
    entries.push_back(sarifResult(result));
  }
  run["results"] = entries;
  return textOf({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Json::array({run})}});
}

std::string gradescopeJson(const Marks& marks) {
  Json tests = Json::array();
  for (std::size_t i = 0; i < marks.cases.size(); ++i) {
    const CaseMark& one = marks.cases[i];
    std::string output = one.summary + (one.summary.empty() || one.details.empty() ? "" : "\n") + one.details;
    // Gradescope hands out no files.
    if (!one.schedule.empty()) output += "\nThe text of " + scheduleNameFor(i) + ":\n" + one.schedule;
    tests.push_back({{"name", one.name},
                     {"name_format", "text"},
                     {"score", one.points},
                     {"max_score", one.possible},
                     {"status", one.status == Status::Passed ? "passed" : "failed"},
                     {"output", output},
                     {"output_format", "text"}});
  }
  std::string notices;
  for (const Notice& notice : marks.notices) notices += notice.heading + ":\n" + notice.text;
  return textOf({{"score", marks.points()},
                 {"stdout_visibility", "hidden"},
                 {"extra_data", {{"version", 1}}},
                 {"output", notices},
                 {"output_format", "text"},
                 {"tests", tests}});
}

}  // namespace mpisim
