// What a command file needs to join the `mpisim` command:
//
//   class Greet : public Command {
//     void declare(Options& options) override { options.text("--name", name_, "NAME", "Whom to greet"); }
//     int execute() override;
//     std::string name_;
//   };
//   const CommandEntry entry({.name = "greet", .position = 50, .summary = "...", .examples = "..."},
//   make<Greet>);
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace mpisim {

// Binds options to variables, which keep their value when the option is absent. `names` is like "-n,--ranks".
// A name without a dash is a required positional argument.
class Options {
 public:
  virtual ~Options() = default;

  virtual void flag(const std::string& names, bool& value, const std::string& help) = 0;
  // Calls `take` each time the option is given. A Refusal from it is shown behind the option's name.
  virtual void each(const std::string& names, std::function<void(const std::string&)> take,
                    const std::string& placeholder, const std::string& help) = 0;
  // One or more positional arguments.
  virtual void positionals(const std::string& name, std::vector<std::string>& values,
                           const std::string& help) = 0;
  // The first argument that is not an option and everything after it, untouched. `usage` is for --help.
  virtual void rest(std::vector<std::string>& words, const std::string& usage) = 0;
  // The heading in --help of the options declared from here on.
  virtual void group(const std::string& heading) = 0;

  void text(const std::string& names, std::string& value, const std::string& placeholder,
            const std::string& help);
  // A whole number from 1.
  void count(const std::string& names, int& value, const std::string& placeholder, const std::string& help);
  // A whole number from 0.
  void number(const std::string& names, std::uint64_t& value, const std::string& placeholder,
              const std::string& help);
  // A number above 0.
  void factor(const std::string& names, const std::function<void(double)>& take, const std::string& help);
  void seconds(const std::string& names, double& value, const std::string& help);
};

// A whole number from 1, as people type it. Throws Refusal.
int parseCount(const std::string& text);

class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(Options& options) = 0;
  // Returns the exit status. A Refusal that escapes is printed, and gives status 2.
  virtual int execute() = 0;
  // A command with a syntax of its own takes what it wants here, and leaves the rest for its options.
  virtual void rewrite(std::vector<std::string>& /*arguments*/) {}
};

struct CommandInfo {
  const char* name;
  int position;  // in the list of commands: run 10, check 20, replay 30, step 40, scale 50, test 60, grade 70
  const char* summary;
  const char* examples;  // one a line
};

template <class T>
std::unique_ptr<Command> make() {
  return std::make_unique<T>();
}

// Define one at namespace scope.
struct CommandEntry {
  CommandEntry(const CommandInfo& described, std::unique_ptr<Command> (*factory)());
  static std::vector<const CommandEntry*>& all();

  CommandInfo info;
  std::unique_ptr<Command> (*create)();
};

// mpisim's own words go to standard error.
void tell(const std::string& text);

}  // namespace mpisim
