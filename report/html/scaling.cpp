#include "report/html/scaling.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/words.hpp"

namespace mpisim {
namespace {

constexpr double kClearlyAboveIdeal = 1.05;

std::optional<double> ratio(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

const ScalingPoint* smallestSuccess(const std::vector<ScalingPoint>& points) {
  const auto found = std::ranges::find_if(points, [](const auto& point) { return point.seconds > 0; });
  return found == points.end() ? nullptr : &*found;
}

// In multiples of the problem that one core gets.
double problemSize(bool weak, ScalingShape shape) { return weak ? static_cast<double>(shape.cores()) : 1; }

}  // namespace

std::string ScalingShape::inWords() const {
  return counted(ranks, "rank") + (threads > 1 ? " of " + counted(threads, "thread") : "");
}

std::string ScalingSeries::name() const {
  return program + (platform.empty() ? "" : " on " + platform) + (options.empty() ? "" : " with " + options);
}

bool ScalingSeries::hasThreads() const {
  return std::ranges::any_of(points, [](const ScalingPoint& point) { return point.shape.threads > 1; });
}

std::optional<Seconds> ScalingSeries::serialSeconds() const {
  if (!betterCommand.empty()) return std::nullopt;
  if (baseline) return baseline->seconds;
  const ScalingPoint* first = smallestSuccess(points);
  if (first == nullptr) return std::nullopt;
  // Ranks that only wait, as a farm's manager does, must not count as work that one core would have to do.
  const Seconds work =
      first->shape.ranks == 1 ? *first->seconds : first->summary.computing + first->summary.sleeping;
  return work * first->shape.threads / problemSize(weak, first->shape);
}

void ScalingSeries::add(ScalingShape shape, const Report& report) {
  points.push_back({.shape = shape, .verdict = report.verdict(), .summary = report.summary});
  if (report.exitStatus() != kExitOk) return;
  ScalingPoint& point = points.back();
  const RunSummary& summary = report.summary;
  const Seconds seconds = report.simulatedSeconds;
  point.seconds = seconds;
  point.waiting = ratio(summary.waiting, summary.computing + summary.waiting + summary.sleeping);
  const ScalingPoint* first = smallestSuccess(points);
  if (first == nullptr) return;
  const Seconds reference = baseline ? baseline->seconds : *first->seconds / problemSize(weak, first->shape);
  const double size = problemSize(weak, shape);
  point.speedUp = ratio(reference * size, seconds);
  point.efficiency = ratio(*serialSeconds() * size, seconds * static_cast<double>(shape.cores()));
}

void ScalingSeries::withholdSpeedUp(std::string command) {
  betterCommand = std::move(command);
  for (ScalingPoint& point : points) point.speedUp = point.efficiency = point.waiting = std::nullopt;
}

std::vector<std::string> ScalingSeries::notes() const {
  if (!betterCommand.empty()) {
    return {
        "These times leave out the work of code that mpisim did not compile, so they give no speed-up. This "
        "measures it:",
        "  " + betterCommand};
  }
  std::vector<std::string> notes;
  const ScalingPoint* first = smallestSuccess(points);
  if (first == nullptr) return notes;
  if (weak) {
    notes.emplace_back(
        "Weak scaling: the problem grows with the cores, so the ideal time is constant and speed-up is "
        "scaled.");
  }
  if (baseline) {
    notes.push_back(fmt::format("Speed-up and efficiency are relative to {}, which takes {}.",
                                baseline->program, durationInWords(baseline->seconds)));
  } else if (first->shape.cores() > 1) {
    notes.push_back(fmt::format("Speed-up is relative to {}.", first->shape.inWords()));
    notes.push_back(fmt::format(
        "Efficiency supposes that one core would take {}, from that run's work; --baseline measures it.",
        durationInWords(*serialSeconds())));
  }
  if (std::ranges::any_of(points, [](const auto& point) { return point.efficiency > kClearlyAboveIdeal; })) {
    notes.emplace_back(weak ? "Efficiency is above 100%: check that the problem grows as fast as the cores."
                            : "Efficiency is above 100%: smaller parts fit into the caches, or the larger "
                              "runs do less work.");
  }
  return notes;
}

}  // namespace mpisim
