// --html and --trace, for the commands that execute a program.
#pragma once

#include "cli/command.hpp"
#include "cli/launch.hpp"
#include "cli/outputs.hpp"

namespace mpisim {

class Pictures {
 public:
  void declare(Options& options);
  std::vector<OutputFile> outputs() const { return {page_, trace_}; }
  // Makes the job record its events if they are wanted.
  void prepare(Job& job);
  // A search records nothing, so the schedules worth seeing are executed again here.
  void write(const Program& program, const Job& job, const Execution& execution) const;

 private:
  OutputFile page_{"--html", output_kind::page()};
  OutputFile trace_{"--trace", output_kind::trace()};
  std::unique_ptr<TemporaryFolder> scratch_;
};

}  // namespace mpisim
