#include <fmt/format.h>

#include "cli/command_list.hpp"
#include "cli/lessons.hpp"
#include "cli/lost_output.hpp"
#include "platforms/presets.hpp"
#include "report/report.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

// Where no word fits, the shell offers the names of files.
constexpr const char* kCompletionScript = R"(# Completion of mpisim for bash and zsh.
if [ -n "${{ZSH_VERSION-}}" ]; then
  autoload -U +X compinit bashcompinit
  typeset -f compdef >/dev/null || compinit
  bashcompinit
fi

_mpisim() {{
  local typed=${{COMP_WORDS[COMP_CWORD]}} offered=
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}} $typed" in
{}  esac
  [ "$COMP_CWORD" -gt 1 ] || offered={}
  # shellcheck disable=SC2207 # none of the words has a space
  COMPREPLY=($(compgen -W "$offered" -- "$typed"))
}}
complete -o default -F _mpisim mpisim
)";

std::string wordList(const std::vector<std::string>& words) {
  return shellWord(fmt::format("{}", fmt::join(words, " ")));
}

std::string completionCase(const std::string& pattern, const std::vector<std::string>& words) {
  return fmt::format("    {}) offered={} ;;\n", pattern, wordList(words));
}

std::vector<std::string> valuesOf(const OptionDescription& option) {
  std::vector<std::string> values;
  if (option.names.back() == "--platform") {
    for (const Preset& preset : presets()) values.emplace_back(preset.name);
  } else if (option.placeholder.find('|') != std::string::npos) {
    for (const std::string_view value : split(option.placeholder, "|")) values.emplace_back(value);
  }
  return values;
}

std::string completionCases(const CommandDescription& command) {
  std::string cases;
  std::vector<std::string> names = {"--help"};
  for (const OptionDescription& option : command.options) {
    if (option.isPositional()) continue;
    names.insert(names.end(), option.names.begin(), option.names.end());
    const std::vector<std::string> values = valuesOf(option);
    if (values.empty()) continue;
    for (const std::string& name : option.names)
      cases += completionCase(fmt::format("'{} {} '*", command.info.name, name), values);
  }
  return cases + completionCase(fmt::format("'{} '*' -'*", command.info.name), names);
}

class Completion : public Command {
  void declare(Options& /*options*/) override {}

  int execute() override {
    std::string cases;
    std::vector<std::string> names;
    for (const CommandDescription& command : describeCommands()) {
      cases += completionCases(command);
      names.emplace_back(command.info.name);
    }
    cases += completionCase("'explain '* | *' --silence '*", knownCodes());
    printOut(fmt::format(kCompletionScript, cases, wordList(names)));
    return kExitOk;
  }
};

const CommandEntry completionEntry(
    {.name = "completion",
     .position = 111,
     .summary = "Print the script with which bash and zsh complete these commands",
     .examples = "eval \"$(mpisim completion)\""},
    make<Completion>);

}  // namespace
}  // namespace mpisim
