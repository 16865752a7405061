// The page that --html writes: a report together with the executions that show its findings.
#pragma once

#include "report/html/recording.hpp"
#include "report/report.hpp"

namespace mpisim {

// Of all executions together; a browser holds each event as a few objects.
constexpr std::uint64_t kMostEventsInAPage = 1'200'000;

struct PicturedExecution {
  Recording recording;
  std::vector<Module> modules;  // each execution may have loaded them elsewhere
  bool timed = false;           // otherwise its times only give an order
  bool faulty = false;
  bool deadlocked = false;
  Schedule decisive;                      // the choices to mark
  std::vector<ReportedFinding> findings;  // all that it shows, whatever it was recorded for
};

// The executions that show one finding, by index.
struct Scene {
  std::optional<std::size_t> execution;
  std::optional<std::size_t> contrast;
};

// There is at least one execution, and one scene for each finding of the report.
std::string executionPage(const Report& report, const std::vector<PicturedExecution>& executions,
                          const std::vector<Scene>& scenes);

}  // namespace mpisim
