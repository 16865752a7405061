#include "report/html/scaling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/csv.hpp"
#include "report/html/page.hpp"
#include "report/words.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

using nlohmann::json;

constexpr int kScalingDataVersion = 1;

std::optional<double> ratio(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

const ScalingPoint* baseOf(const std::vector<ScalingPoint>& points) {
  const auto base =
      std::find_if(points.begin(), points.end(), [](const auto& point) { return point.seconds > 0; });
  return base == points.end() ? nullptr : &*base;
}

std::string percent(std::optional<double> share) {
  return share ? fmt::format("{:.0f}%", 100 * *share) : "-";
}
std::string csvNumber(std::optional<double> value) { return value ? fmt::format("{:.9g}", *value) : ""; }
json numberOrNull(std::optional<double> value) { return value ? json(*value) : json(); }

}  // namespace

void ScalingSeries::add(const Report& report) {
  program = titleOf(report);
  points.push_back({.ranks = report.ranks, .verdict = report.verdict(), .summary = report.summary});
  if (report.exitStatus() != kExitOk) return;
  ScalingPoint& point = points.back();
  const RunSummary& summary = report.summary;
  point.seconds = report.simulatedSeconds;
  point.waiting = ratio(summary.waiting, summary.computing + summary.waiting + summary.sleeping);
  if (const ScalingPoint* base = baseOf(points)) {
    point.speedUp = ratio(*base->seconds, report.simulatedSeconds);
    point.efficiency = ratio(*base->seconds * base->ranks, report.simulatedSeconds * report.ranks);
  }
}

std::string scalingTable(const ScalingSeries& series) {
  constexpr const char* kRow = "{:>9} {:>11} {:>10} {:>11} {:>8}\n";
  std::string text = harmless(series.name()) + "\n";
  text += fmt::format(kRow, "ranks", "time", "speed-up", "efficiency", "waiting");
  for (const ScalingPoint& point : series.points) {
    text += fmt::format(kRow, withCommas(point.ranks),
                        point.seconds ? durationInWords(*point.seconds) : point.verdict,
                        point.speedUp ? fmt::format("{:.2f}", *point.speedUp) : "-",
                        percent(point.efficiency), percent(point.waiting));
  }
  const ScalingPoint* base = baseOf(series.points);
  if (base && base->ranks > 1) {
    text += fmt::format("Speed-up and efficiency are relative to {}.\n", counted(base->ranks, "rank"));
  }
  return text;
}

std::string scalingCsv(const std::vector<ScalingSeries>& all) {
  std::string text = "program,platform,ranks,verdict,seconds,speedup,efficiency,waiting,messages,bytes\n";
  for (const ScalingSeries& series : all) {
    for (const ScalingPoint& point : series.points) {
      text += fmt::format("{},{},{},{},{},{},{},{},{},{}\n", csvText(series.program),
                          csvText(series.platform), point.ranks, point.verdict, csvNumber(point.seconds),
                          csvNumber(point.speedUp), csvNumber(point.efficiency), csvNumber(point.waiting),
                          point.summary.messages, point.summary.bytes);
    }
  }
  return text;
}

std::string scalingPage(const std::vector<ScalingSeries>& all) {
  json data = {{"version", kScalingDataVersion},
               {"title", all.size() == 1 ? "Scaling of " + all[0].name() : "Scaling compared"}};
  for (const ScalingSeries& series : all) {
    json points = json::array();
    for (const ScalingPoint& point : series.points) {
      points.push_back({{"ranks", point.ranks},
                        {"failure", point.seconds ? "" : point.verdict},
                        {"seconds", numberOrNull(point.seconds)},
                        {"speedUp", numberOrNull(point.speedUp)},
                        {"efficiency", numberOrNull(point.efficiency)},
                        {"waiting", numberOrNull(point.waiting)}});
    }
    data["series"].push_back({{"name", series.name()}, {"points", points}});
  }
  return renderPage(Page::Scaling, data);
}

}  // namespace mpisim
