// Picks the command and parses its options. The only file that sees CLI11.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <cstdio>

#include "cli/command_list.hpp"
#include "cli/lost_output.hpp"
#include "cli/process.hpp"
#include "report/report.hpp"
#include "report/text_report.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace mpisim {
namespace {

class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "\nUsage: " + usage + "\n";
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->nonpositional() && option->get_type_size() != 0 && option->get_expected_min() > 0
               ? " " + option->get_type_name()
               : "";
  }

  std::string usage;
};

class Parser : public Options {
 public:
  Parser(const CommandInfo& info, const std::string& invocation)
      : app_(info.summary), invocation_(invocation) {
    formatter_->usage = invocation + " [OPTIONS]";
    formatter_->column_width(32);
    app_.formatter(formatter_);
    app_.allow_extras();
    std::string examples = "Examples:";
    for (const std::string_view line : linesOf(info.examples)) examples += "\n  " + std::string(line);
    app_.footer(examples);
  }

  void flag(const std::string& names, bool& value, const std::string& help) override {
    app_.add_flag_callback(
            names, [&value] { value = true; }, help)
        ->group(group_);
  }

  void each(const std::string& names, std::function<void(const std::string&)> take,
            const std::string& placeholder, const std::string& help) override {
    const auto takeAll = [names, take = std::move(take)](const CLI::results_t& values) {
      try {
        for (const std::string& value : values) take(value);
      } catch (const Refusal& refusal) {
        throw Refusal(names.substr(0, names.find(',')) + ": " + refusal.what());
      }
      return true;
    };
    CLI::Option* option = app_.add_option(names, takeAll, help)->type_name(placeholder)->group(group_);
    if (option->nonpositional()) {
      option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    } else {
      option->required();
      formatter_->usage += " " + names;
    }
  }

  void positionals(const std::string& name, std::vector<std::string>& values,
                   const std::string& help) override {
    const auto take = [&values](const CLI::results_t& given) {
      values = given;
      return true;
    };
    app_.add_option(name, take, help)->expected(1, -1)->allow_extra_args()->required();
    formatter_->usage += " " + name + "...";
  }

  void rest(std::vector<std::string>& words, const std::string& usage) override {
    app_.prefix_command();
    rest_ = &words;
    formatter_->usage += " " + usage;
  }

  void group(const std::string& heading) override { group_ = heading; }

  // False if the user asked for help, and got it.
  bool parse(std::vector<std::string> arguments) {
    std::reverse(arguments.begin(), arguments.end());
    try {
      app_.parse(arguments);
    } catch (const CLI::CallForHelp&) {
      std::fputs(app_.help().c_str(), stdout);
      return false;
    } catch (const CLI::ArgumentMismatch& error) {
      const std::string message = error.what();
      throw Refusal(message.substr(0, message.find(':')) + " lacks its value" + seeHelp());
    } catch (const CLI::ParseError& error) {
      refuseUnknownOption(app_.remaining());
      throw Refusal(error.what() + seeHelp());
    } catch (const Refusal&) {
      refuseUnknownOption(app_.remaining());
      throw;
    }
    std::vector<std::string> remaining = app_.remaining();
    refuseUnknownOption(remaining);
    if (!remaining.empty() && remaining[0] == "--") remaining.erase(remaining.begin());
    if (rest_ != nullptr) {
      *rest_ = remaining;
    } else if (!remaining.empty()) {
      throw Refusal("'" + remaining[0] + "' is one argument too many" + seeHelp());
    }
    return true;
  }

 private:
  std::string seeHelp() const { return "; see " + invocation_ + " --help"; }

  void refuseUnknownOption(const std::vector<std::string>& remaining) const {
    if (remaining.empty() || !remaining[0].starts_with('-') || remaining[0] == "--") return;
    std::vector<std::string> known;
    for (const CLI::Option* option : app_.get_options()) known.push_back(option->get_name());
    const std::string given = remaining[0].substr(0, remaining[0].find('='));
    const std::string meant = given.size() > 3 ? closestWord(given, known) : "";
    throw Refusal(invocation_ + " has no option " + given +
                  (meant.empty() ? seeHelp() : "; did you mean " + meant + "?"));
  }

  CLI::App app_;
  std::string invocation_;
  std::shared_ptr<HelpFormatter> formatter_ = std::make_shared<HelpFormatter>();
  std::string group_ = "Options";
  std::vector<std::string>* rest_ = nullptr;
};

std::string overview() {
  std::string text =
      "mpisim runs MPI programs on simulated hardware, and finds their deadlocks and mistakes.\n\n"
      "Usage: mpisim COMMAND [OPTIONS]\n\nCommands:\n";
  for (const CommandDescription& command : describeCommands()) {
    std::string name = command.info.name;
    name.resize(std::max<std::size_t>(name.size() + 1, 12), ' ');
    text += "  " + name + command.info.summary + "\n";
  }
  return text +
         "\nExamples:\n  mpisim run -n 4 ring.c\n  mpisim check -n 2 ring.c\n  mpisim check --help\n"
         "  mpisim --version\n";
}

const CommandEntry& commandNamed(const std::string& name) {
  std::vector<std::string> names;
  for (const CommandEntry* entry : CommandEntry::all()) {
    if (name == entry->info.name) return *entry;
    names.emplace_back(entry->info.name);
  }
  if (name.starts_with('-') || toolchain::languageOf(name) || isRegularFile(name)) {
    throw Refusal("a command comes first, as in: mpisim check -n 2 PROGRAM; see mpisim --help");
  }
  const std::string meant = closestWord(name, names);
  throw Refusal("there is no command '" + name + "'; " +
                (meant.empty() ? "see mpisim --help" : "did you mean " + meant + "?"));
}

int dispatch(const std::string& ownName, std::vector<std::string> arguments) {
  if (arguments.size() == 1 && (arguments[0] == "--version" || arguments[0] == "-V")) {
    std::puts("mpisim " MPISIM_VERSION);
    return kExitOk;
  }
  const bool launcher = ownName.starts_with("mpiexec") || ownName.starts_with("mpirun");
  if (launcher) arguments.insert(arguments.begin(), "mpiexec");
  if (arguments.empty()) {
    tell(overview());
    return kExitRefused;
  }
  if (arguments[0] == "--help" || arguments[0] == "-h" || arguments[0] == "help") {
    if (arguments.size() > 1) return dispatch(ownName, {arguments[1], "--help"});
    std::fputs(overview().c_str(), stdout);
    return kExitOk;
  }
  const CommandEntry& entry = commandNamed(arguments[0]);
  arguments.erase(arguments.begin());
  const std::unique_ptr<Command> command = entry.create();
  command->rewrite(arguments);
  Parser parser(entry.info, launcher ? ownName : std::string("mpisim ") + entry.info.name);
  command->declare(parser);
  return parser.parse(std::move(arguments)) ? command->execute() : kExitOk;
}

}  // namespace
}  // namespace mpisim

int main(int argc, char** argv) {
  using namespace mpisim;
  prepareProcess();
  Report refused;
  try {
    return statusAfterOutput(dispatch(fileNameOf(argv[0]), {argv + 1, argv + argc}));
  } catch (const std::bad_alloc&) {
    refused.refusal = "out of memory: " + memoryLimit().inWords;
  } catch (const std::exception& error) {
    refused.refusal = error.what();
  }
  tell(findingsText(refused, wantsColour(fileno(stderr))));
  return kExitRefused;
}
