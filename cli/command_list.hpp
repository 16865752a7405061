// The commands and their options as data, for what is generated from them.
#pragma once

#include "cli/command.hpp"

namespace mpisim {

struct OptionDescription {
  std::vector<std::string> names;  // with their dashes, or else the one name of a positional argument
  std::string placeholder;
  std::string help;
  std::string group;

  bool isPositional() const { return !names[0].starts_with('-'); }
};

struct CommandDescription {
  CommandInfo info;
  std::string arguments;  // as they follow the options in a usage line
  std::vector<OptionDescription> options;
};

// In the order of `mpisim --help`.
std::vector<CommandDescription> describeCommands();

}  // namespace mpisim
