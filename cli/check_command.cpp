#include "cli/delivery.hpp"
#include "cli/job_options.hpp"

namespace mpisim {
namespace {

class Check : public Command {
  void declare(Options& options) override {
    declareProgram(options, words_);
    declareRanks(options, job_);
    options.count("--cores", job_.hardware.cores, "N", "Ranks on each node (default: try several layouts)");
    declareSearch(options, job_.search);
    declareFindingOptions(options, job_);
    delivery_.declare(options);
  }

  int execute() override {
    requireRanks(job_);
    return delivery_.conclude(delivery_.perform(Program(words_), job_).report);
  }

  std::vector<std::string> words_;
  Job job_{.mode = Mode::Check};
  Delivery delivery_;
};

const CommandEntry checkEntry(
    {.name = "check",
     .position = 20,
     .summary = "Try everything that MPI allows, and report what can go wrong",
     .examples = "mpisim check -n 2 ring.c\n"
                 "mpisim check -n 4 --keep-going --json report.json ./farm 8\n"
                 "mpisim check -n 8 --budget 10 --shard 1/4 --json part1.json ./farm"},
    make<Check>);

}  // namespace
}  // namespace mpisim
