#include "cli/command_list.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace mpisim {
namespace {

class OptionRecorder : public Options {
 public:
  explicit OptionRecorder(CommandDescription& command) : command_(command) {}

  void flag(const std::string& names, bool& /*value*/, const std::string& help) override {
    record(names, "", help);
  }
  void each(const std::string& names, std::function<void(const std::string&)> /*take*/,
            const std::string& placeholder, const std::string& help) override {
    record(names, placeholder, help);
  }
  void positionals(const std::string& name, std::vector<std::string>& /*values*/,
                   const std::string& help) override {
    record(name + "...", "", help);
  }
  void rest(std::vector<std::string>& /*words*/, const std::string& usage) override {
    command_.arguments += " " + usage;
  }
  void group(const std::string& heading) override { group_ = heading; }

 private:
  void record(const std::string& names, const std::string& placeholder, const std::string& help) {
    // As in --help, an option without a heading is hidden.
    if (group_.empty()) return;
    const std::vector<std::string_view> each = split(names, ",");
    command_.options.push_back({{each.begin(), each.end()}, placeholder, help, group_});
    if (command_.options.back().isPositional()) command_.arguments += " " + names;
  }

  CommandDescription& command_;
  std::string group_ = "Options";
};

}  // namespace

std::vector<CommandDescription> describeCommands() {
  std::vector<CommandDescription> commands;
  for (const CommandEntry* entry : CommandEntry::all()) {
    OptionRecorder recorder(commands.emplace_back(CommandDescription{entry->info}));
    entry->create()->declare(recorder);
  }
  std::ranges::sort(commands, {}, [](const CommandDescription& command) {
    return std::pair(command.info.position, std::string_view(command.info.name));
  });
  return commands;
}

}  // namespace mpisim
