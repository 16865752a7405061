// --html and --trace, for the commands that execute a program.
#pragma once

#include "cli/command.hpp"
#include "cli/launch.hpp"

namespace mpisim {

class Pictures {
 public:
  void declare(Options& options);
  // Makes the job record its events if they are wanted. Refuses now to write over one of `inputs`.
  void prepare(Job& job, const std::vector<std::string>& inputs);
  // A search records nothing, so the schedules worth seeing are executed again here.
  void write(const Program& program, const Job& job, const Execution& execution) const;

 private:
  std::string htmlPath_;
  std::string tracePath_;
  std::unique_ptr<TemporaryFolder> scratch_;
};

}  // namespace mpisim
