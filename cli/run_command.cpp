#include "cli/delivery.hpp"
#include "cli/job_options.hpp"
#include "cli/measured_work.hpp"
#include "cli/uncounted_work.hpp"

namespace mpisim {
namespace {

class Run : public Command {
  void declare(Options& options) override {
    declareProgram(options, words_);
    declareRanks(options, job_);
    declareSeed(options, job_);
    options.seconds("--time-limit", launch_.timeLimit,
                    "Stop after this much real time, and show where the ranks stand");
    declareJobs(options, job_.search);
    declareWork(options, work_);
    declareHardware(options, job_.hardware);
    declareFindingOptions(options, job_);
    delivery_.declare(options);
  }

  int execute() override {
    requireRanks(job_);
    Program program(words_);
    program.work = workIn(work_);
    noteUncountedWork(program, delivery_);
    return delivery_.conclude(delivery_.perform(program, job_, launch_).report);
  }

  std::vector<std::string> words_;
  std::string work_;
  Job job_{.mode = Mode::Run};
  LaunchOptions launch_;
  Delivery delivery_;
};

const CommandEntry runEntry({.name = "run",
                             .position = 10,
                             .summary = "Run a program once on simulated hardware",
                             .examples = "mpisim run -n 4 ring.c\n"
                                         "mpisim run -n 1024 --platform fat-tree ./halo 20 128\n"
                                         "mpisim run -n 4 --seed 7 --html farm.html farm.c"},
                            make<Run>);

}  // namespace
}  // namespace mpisim
