#include <fmt/core.h>

#include "cli/calibration/message_calibration.hpp"
#include "cli/calibration/processor_calibration.hpp"
#include "cli/command.hpp"
#include "cli/outputs.hpp"
#include "report/report.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

class Calibrate : public Command {
  void declare(Options& options) override {
    options.text("-o,--output", file_.path, "FILE",
                 "The platform file to write (default: calibrated.xml); - is standard output");
    options.text("--mpiexec", mpi_.mpiexec, "PROGRAM|none",
                 "The real MPI whose messages to measure (default: the first on the PATH)");
    options.text("--mpicc", mpi_.mpicc, "PROGRAM", "Its C compiler (default: the one beside it)");
  }

  int execute() override {
    checkOutputs({file_}, {});
    MeasuredMachine machine;
    measureMessages(machine);
    tell("mpisim: measuring the processor and its memory\n");
    measureProcessor(machine);
    file_.write(platformFileOf(machine));
    if (file_.path != "-")
      tell(fmt::format("mpisim: wrote the platform; use it with --platform {}\n", shellWord(file_.path)));
    return kExitOk;
  }

  // Without an MPI that the user has named, the processor alone is worth having.
  void measureMessages(MeasuredMachine& machine) {
    if (lowerCase(mpi_.mpiexec) == "none") return;
    const bool named = !mpi_.mpiexec.empty();
    try {
      if (!named) mpi_.mpiexec = findRealMpiexec();
      if (mpi_.mpiexec.empty())
        throw Refusal("there is no real mpiexec on the PATH; name one with --mpiexec");
      if (!named && availableCores() < 2) throw Refusal("two ranks need two cores");
      tell(fmt::format("mpisim: measuring messages with {}\n", harmless(mpi_.mpiexec)));
      fitMessageCosts(timeMessages(mpi_), machine);
    } catch (const InterruptedProbe&) {
      throw;
    } catch (const Refusal& refusal) {
      if (named) throw;
      tell(fmt::format("mpisim: note: messages keep their default costs, as {}\n", refusal.what()));
    }
  }

  RealMpi mpi_;
  OutputFile file_{"--output", measuredPlatformKind(), "calibrated.xml"};
};

const CommandEntry calibrateEntry({.name = "calibrate",
                                   .position = 92,
                                   .summary = "Measure this machine into a platform file",
                                   .examples = "mpisim calibrate\n"
                                               "mpisim calibrate -o laptop.xml --mpiexec mpiexec.mpich"},
                                  make<Calibrate>);

}  // namespace
}  // namespace mpisim
