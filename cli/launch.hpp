// Runs one Job in a worker process and watches it from outside. Not for use from several threads.
#pragma once

#include <functional>

#include "cli/program.hpp"
#include "report/report.hpp"
#include "report/schedule_file.hpp"
#include "support/files.hpp"

namespace mpisim {

enum class OutputUse : std::uint8_t { Show, Discard, Capture };
constexpr std::size_t kMostOutputCaptured = std::size_t{16} << 20;

struct LaunchOptions {
  OutputUse output = OutputUse::Show;
  // The program reads `input` and then, if `thenOwnInput`, the command's standard input. Pass an earlier
  // Execution::input to give a second launch the same input.
  std::string input;
  bool thenOwnInput = true;
  // A command, such as {"gdb", "--args"}, that gets the executable and its arguments behind it. It is
  // left alone: it has the terminal and Ctrl-C, and no limit applies.
  std::vector<std::string> wrapper;
  // Real seconds after which Run or Follow stops with Coverage::OutOfTime; 0 for never.
  double timeLimit = 0;
  double processorLimit = 0;  // likewise for any mode, in seconds that the worker has had a processor
  bool progress = true;       // shown only on a terminal
  // Otherwise a run ends the command, by SIGPIPE, when the reader of its output has had enough.
  bool outlivesReader = false;
  // Gets the events of Run or Follow as they happen, in pieces for a TraceReader.
  std::function<void(std::string_view)> takeEvents;
};

struct Execution {
  // A worker that dies or hangs gives a finding too. If it could not start, `refusal` is set.
  Outcome outcome;
  Report report;
  std::string input;   // all that the program took from standard input
  std::string output;  // these two with OutputUse::Capture, up to kMostOutputCaptured each
  std::string errors;
  bool outputMidLine = false;  // the program left its last line unfinished
  int wrapperStatus = 0;
  Hosting hosting = Hosting::Fibers;  // that it had in the end
};

Execution launch(const Program& program, const Job& job, const LaunchOptions& options = {});

// What replays one schedule of `job`: Run stays Run, and Check becomes Follow.
ScheduleFile scheduleFileFor(const Program& program, const Job& job, const Schedule& schedule,
                             Machine machine, const std::string& input);
// The options that give the program a saved schedule's input.
LaunchOptions replayOptions(const ScheduleFile& file);

}  // namespace mpisim
