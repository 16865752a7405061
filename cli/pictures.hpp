// --html and --trace, for the commands that execute a program.
#pragma once

#include "cli/command.hpp"
#include "cli/event_collector.hpp"
#include "cli/launch.hpp"
#include "cli/outputs.hpp"

namespace mpisim {

class Pictures {
 public:
  void declare(Options& options);
  std::vector<OutputFile> outputs() const { return {page_, trace_}; }
  // Makes the launch record its events if they are wanted.
  void prepare(const Job& job, LaunchOptions& options);
  // A search records nothing, so the schedules worth seeing are executed again here.
  void write(const Program& program, const Job& job, const Execution& execution);

 private:
  OutputFile page_{"--html", output_kind::page()};
  OutputFile trace_{"--trace", output_kind::trace()};
  std::unique_ptr<EventCollector> first_;  // of the execution that a page opens with, and a trace holds
};

}  // namespace mpisim
