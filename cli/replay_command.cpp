#include "cli/delivery.hpp"
#include "cli/gdb.hpp"
#include "cli/measured_work.hpp"
#include "cli/replayed_program.hpp"
#include "cli/uncounted_work.hpp"

namespace mpisim {
namespace {

class Replay : public Command {
  void declare(Options& options) override {
    options.text("FILE", delivery_.replayed, "", "A schedule that run, check or step saved");
    options.text("--program", program_, "PROGRAM", "Follow the schedule with this program instead");
    options.flag("--gdb", gdb_, "Stop in gdb at the fault; it takes none of the Output options");
    declareWork(options, work_);
    delivery_.declare(options);
  }

  int execute() override {
    ScheduleFile file = loadSchedule(delivery_.replayed);
    ReplayedProgram replayed = findProgram(file, delivery_.replayed, program_);
    if (gdb_) {
      announce(replayed);
      return debugInGdb(replayed.program, file);
    }
    // The doubts belong in the report, next to its verdict.
    if (!delivery_.quiet) announce({replayed.program});
    delivery_.remarks = replayed.doubts;
    replayed.program.work = workIn(work_);
    if (file.job.mode == Mode::Run) noteUncountedWork(replayed.program, delivery_);
    return delivery_.conclude(delivery_.perform(replayed.program, file.job, replayOptions(file)).report);
  }

  std::string program_;
  std::string work_;
  bool gdb_ = false;
  Delivery delivery_;
};

const CommandEntry replayEntry(
    {.name = "replay",
     .position = 30,
     .summary = "Make a saved schedule happen again, exactly",
     .examples = "mpisim replay mpisim-schedules/ring-send-needs-buffering.schedule\n"
                 "mpisim replay --gdb failure.schedule\n"
                 "mpisim replay --program repaired.c failure.schedule"},
    make<Replay>);

}  // namespace
}  // namespace mpisim
