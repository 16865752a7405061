#include <fmt/core.h>

#include "cli/calibration/processor_calibration.hpp"
#include "cli/command.hpp"
#include "cli/outputs.hpp"
#include "report/report.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

class Calibrate : public Command {
  void declare(Options& options) override {
    options.text("-o,--output", file_.path, "FILE",
                 "The platform file to write (default: calibrated.xml); - is standard output");
  }

  int execute() override {
    checkOutputs({file_}, {});
    MeasuredMachine machine;
    tell("mpisim: measuring the processor and its memory\n");
    measureProcessor(machine);
    file_.write(platformFileOf(machine));
    if (file_.path != "-")
      tell(fmt::format("mpisim: wrote the platform; use it with --platform {}\n", shellWord(file_.path)));
    return kExitOk;
  }

  OutputFile file_{"--output", measuredPlatformKind(), "calibrated.xml"};
};

const CommandEntry calibrateEntry({.name = "calibrate",
                                   .position = 92,
                                   .summary = "Measure this machine into a platform file",
                                   .examples = "mpisim calibrate\n"
                                               "mpisim calibrate -o laptop.xml"},
                                  make<Calibrate>);

}  // namespace
}  // namespace mpisim
