#include "report/html/scaling_formats.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "report/csv.hpp"
#include "report/html/page.hpp"
#include "report/words.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

using nlohmann::ordered_json;

constexpr int kScalingDataVersion = 1;

std::string percent(std::optional<double> share) {
  return share ? fmt::format("{:.0f}%", 100 * *share) : "-";
}
std::string csvNumber(std::optional<double> value) { return value ? fmt::format("{:.9g}", *value) : ""; }
ordered_json numberOrNull(std::optional<double> value) {
  return value ? ordered_json(*value) : ordered_json();
}

const char* kindOfScaling(const ScalingSeries& series) { return series.weak ? "weak" : "strong"; }

ordered_json pointData(const ScalingPoint& point) {
  return {{"ranks", point.shape.ranks},
          {"threads", point.shape.threads},
          {"verdict", point.verdict},
          {"seconds", numberOrNull(point.seconds)},
          {"speedup", numberOrNull(point.speedUp)},
          {"efficiency", numberOrNull(point.efficiency)},
          {"waiting", numberOrNull(point.waiting)},
          {"messages", point.summary.messages},
          {"bytes", point.summary.bytes}};
}

ordered_json scalingData(const std::vector<ScalingSeries>& all) {
  ordered_json data = {{"version", kScalingDataVersion}, {"series", ordered_json::array()}};
  for (const ScalingSeries& series : all) {
    ordered_json points = ordered_json::array();
    for (const ScalingPoint& point : series.points) points.push_back(pointData(point));
    data["series"].push_back(
        {{"name", series.name()},
         {"program", series.program},
         {"platform", series.platform},
         {"options", series.options},
         {"scaling", kindOfScaling(series)},
         {"baseline", series.baseline ? ordered_json(series.baseline->program) : ordered_json()},
         {"serial_seconds", numberOrNull(series.serialSeconds())},
         {"notes", series.notes()},
         {"runs", points}});
  }
  return data;
}

}  // namespace

std::string scalingTable(const ScalingSeries& series) {
  constexpr const char* kRow = "{:>9}{} {:>11} {:>10} {:>11} {:>8}\n";
  const bool hasThreads = series.hasThreads();
  const auto threads = [hasThreads](const std::string& cell) {
    return hasThreads ? fmt::format(" {:>8}", cell) : "";
  };
  std::string text = harmless(series.name()) + "\n";
  text += fmt::format(kRow, "ranks", threads("threads"), "time", "speed-up", "efficiency", "waiting");
  for (const ScalingPoint& point : series.points) {
    text += fmt::format(kRow, withCommas(point.shape.ranks), threads(withCommas(point.shape.threads)),
                        point.seconds ? durationInWords(*point.seconds) : point.verdict,
                        point.speedUp ? fmt::format("{:.2f}", *point.speedUp) : "-",
                        percent(point.efficiency), percent(point.waiting));
  }
  for (const std::string& note : series.notes()) text += harmless(note) + "\n";
  return text;
}

std::string scalingCsv(const std::vector<ScalingSeries>& all) {
  std::string text =
      "program,platform,ranks,verdict,seconds,speedup,efficiency,waiting,messages,bytes,"
      "threads,options,scaling,baseline,serial_seconds\n";
  for (const ScalingSeries& series : all) {
    const std::string method = fmt::format("{},{},{},{}", csvText(series.options), kindOfScaling(series),
                                           series.baseline ? csvText(series.baseline->program) : "",
                                           csvNumber(series.serialSeconds()));
    for (const ScalingPoint& point : series.points) {
      text +=
          fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", csvText(series.program),
                      csvText(series.platform), point.shape.ranks, point.verdict, csvNumber(point.seconds),
                      csvNumber(point.speedUp), csvNumber(point.efficiency), csvNumber(point.waiting),
                      point.summary.messages, point.summary.bytes, point.shape.threads, method);
    }
  }
  return text;
}

std::string scalingJson(const std::vector<ScalingSeries>& all) {
  return scalingData(all).dump(2, ' ', false, ordered_json::error_handler_t::replace) + "\n";
}

std::string scalingPage(const std::vector<ScalingSeries>& all) {
  nlohmann::json data = scalingData(all);
  data["csv"] = scalingCsv(all);
  return renderPage(Page::Scaling, data);
}

}  // namespace mpisim
