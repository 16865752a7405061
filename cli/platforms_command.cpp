#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/lost_output.hpp"
#include "platforms/presets.hpp"
#include "report/report.hpp"

namespace mpisim {
namespace {

class Platforms : public Command {
  void declare(Options& /*options*/) override {}

  int execute() override {
    constexpr const char* kRow = "{:<12}{:>5}  {:<7}{:<9}{:<11}{:<10}{:<7}{}\n";
    printOut(fmt::format(kRow, "name", "cores", "speed", "latency", "bandwidth", "overhead", "gap",
                         "description"));
    for (const Preset& preset : presets()) {
      printOut(fmt::format(kRow, preset.name, preset.cores, preset.speed, preset.latency, preset.bandwidth,
                           preset.overhead, preset.gap, preset.description));
    }
    printOut(fmt::format(
        "\nThe default is {}. Each grows to fit -n. Cores are per node; latency and bandwidth are per link.\n"
        "Choose with --platform NAME, and adjust with --cores, --speed, --latency, --bandwidth, "
        "--overhead and --gap.\n",
        presets().front().name));
    return kExitOk;
  }
};

const CommandEntry platformsEntry({.name = "platforms",
                                   .position = 90,
                                   .summary = "List the built-in hardware that --platform can name",
                                   .examples = "mpisim platforms"},
                                  make<Platforms>);

}  // namespace
}  // namespace mpisim
