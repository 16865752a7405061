#include <fmt/format.h>

#include "cli/command_list.hpp"
#include "cli/lost_output.hpp"
#include "report/report.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr const char* kManualStart = R"(.TH MPISIM 1 "" "mpisim )" MPISIM_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
mpisim \- a deterministic MPI simulator for teaching and debugging
.SH SYNOPSIS
.B mpisim
COMMAND [OPTIONS]
.SH DESCRIPTION
mpisim runs MPI programs on simulated hardware, and finds their deadlocks and mistakes.
The guides and tutorials are in share/mpisim, beside the bin folder that holds mpisim.
.SH COMMANDS
)";

constexpr const char* kManualEnd = R"(.SH EXIT STATUS
.TP
{}
No fault was found.
.TP
{}
The program has a fault.
.TP
{}
mpisim could not do the job.
.TP
{}
The job stopped early, with no fault found.
)";

// A line in which roff takes nothing for a request, and changes no character into a prettier one.
std::string roffLine(std::string_view text) {
  std::string line = "\\&";
  for (const char each : text) {
    switch (each) {
      case '\\':
        line += "\\e";
        break;
      case '-':
        line += "\\-";
        break;
      case '\'':
        line += "\\(aq";
        break;
      default:
        line += each;
    }
  }
  return line + "\n";
}

std::string manualSection(const CommandDescription& command) {
  std::string text =
      fmt::format(".SS\n{}{}",
                  roffLine(fmt::format("mpisim {}{}{}", command.info.name,
                                       command.options.empty() ? "" : " [OPTIONS]", command.arguments)),
                  roffLine(std::string(command.info.summary) + "."));
  std::string group = "Options";
  for (const OptionDescription& option : command.options) {
    if (option.group != group) text += ".PP\n" + roffLine(option.group + ":");
    group = option.group;
    const std::string usage = fmt::format("{} {}", fmt::join(option.names, ", "), option.placeholder);
    text += ".TP\n.B " + roffLine(trimmed(usage)) + roffLine(option.help);
  }
  text += ".PP\nExamples:\n.RS\n.EX\n";
  for (const std::string_view example : linesOf(command.info.examples)) text += roffLine(example);
  return text + ".EE\n.RE\n";
}

class Manual : public Command {
  void declare(Options& /*options*/) override {}

  int execute() override {
    printOut(kManualStart);
    for (const CommandDescription& command : describeCommands()) printOut(manualSection(command));
    printOut(fmt::format(kManualEnd, kExitOk, kExitFault, kExitRefused, kExitIncomplete));
    return kExitOk;
  }
};

const CommandEntry manualEntry({.name = "manual",
                                .position = 112,
                                .summary = "Print the manual page, for man",
                                .examples = "mpisim manual | man -l -"},
                               make<Manual>);

}  // namespace
}  // namespace mpisim
