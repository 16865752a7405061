// mpisim step: the user is the scheduler. Each move executes the program afresh with the decisions so far,
// so going back is forgetting one.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "cli/job_options.hpp"
#include "cli/launch.hpp"
#include "report/text_report.hpp"
#include "report/words.hpp"
#include "simcore/base/refusal.hpp"

namespace mpisim {
namespace {

constexpr const char* kHelp =
    "  NUMBER       take that option\n"
    "  next [N]     take the default option, N times; on a terminal Enter does so too\n"
    "  run          take default options to the end\n"
    "  back [N]     undo N choices\n"
    "  restart      undo them all\n"
    "  where        show the ranks and the options again\n"
    "  history      list the choices made so far\n"
    "  output       show all that the program has printed so far\n"
    "  save [FILE]  save the schedule for `mpisim replay`\n"
    "  quit\n";

std::string effectOf(const Decision& decision) {
  switch (decision.pick) {
    case kMiss:
      return "finds nothing yet";
    case kKeepMissing:
      return "finds nothing, and keeps finding nothing for a long while";
    case kNoMore:
      return "reports no further request";
    case kCancelWins:
      return "is cancelled";
    case kMatchWins:
      return "is matched before the cancel takes effect";
    case kBuffer:
      return "returns early, because the library buffers it";
    default:
      return decision.key.kind == ChoiceKind::Source ? fmt::format("takes rank {}'s message", decision.pick)
                                                     : fmt::format("reports request {}", decision.pick);
  }
}

bool samePick(const Decision& one, const Decision& other) {
  return one.key == other.key && one.pick == other.pick;
}

// An execution that is paused at a choice, or over.
class Stepper {
 public:
  // The schedule of `job` gives the default options for as long as the user keeps to it.
  Stepper(const Program& program, Job job, std::string input)
      : program_(program), job_(std::move(job)), input_(std::move(input)), guide_(job_.schedule) {
    job_.mode = Mode::Follow;
    job_.seed = 0;
    // A schedule that no longer fits is refused before the first prompt.
    if (!guide_.empty()) execute(guide_, false);
    execute({}, true);
  }

  const Execution& execution() const { return execution_; }
  const Pause* pause() const { return execution_.outcome.pause ? &*execution_.outcome.pause : nullptr; }
  const Schedule& made() const { return job_.schedule; }

  std::size_t defaultOption() const {
    const Schedule& options = pause()->options;
    if (!keepsToGuide()) return 0;
    for (const Decision& saved : guide_) {
      const auto same = [&](const Decision& option) { return samePick(option, saved); };
      const auto option = std::find_if(options.begin(), options.end(), same);
      if (option != options.end()) return option - options.begin();
    }
    return 0;
  }

  void take(std::size_t option) {
    Schedule schedule = made();
    schedule.push_back(pause()->options[option]);
    execute(schedule, true);
  }

  void runOn() { execute(toTheEnd(), false); }

  void goBack(std::size_t count) {
    execute({made().begin(), made().end() - std::min(count, made().size())}, true);
  }

  ScheduleFile scheduleFile() const { return scheduleFileFor(program_, job_, toTheEnd(), input_); }

 private:
  bool keepsToGuide() const {
    std::map<ChoiceKey, int> picks;
    for (const Decision& saved : guide_) picks[saved.key] = saved.pick;
    return std::all_of(made().begin(), made().end(), [&](const Decision& decision) {
      const auto saved = picks.find(decision.key);
      return saved == picks.end() ? !decision.deviates() : saved->second == decision.pick;
    });
  }

  // Choices that this leaves open go the natural way.
  Schedule toTheEnd() const { return !guide_.empty() && keepsToGuide() ? guide_ : made(); }

  void execute(const Schedule& schedule, bool pauses) {
    Job job = job_;
    job.schedule = schedule;
    job.pauseAtOpenChoice = pauses;
    Execution next =
        launch(program_, job, {.output = OutputUse::Capture, .input = input_, .thenOwnInput = false});
    if (next.report.refusal) throw Refusal(*next.report.refusal);
    execution_ = std::move(next);
    job_.schedule = execution_.outcome.schedule;
  }

  const Program& program_;
  Job job_;
  std::string input_;
  Schedule guide_;
  Execution execution_;
};

// The dialogue.
class Session {
 public:
  Session(Stepper& stepper, std::string name)
      : stepper_(stepper), name_(std::move(name)), symbolizer_(stepper.execution().outcome.modules) {}

  // A mistake in piped commands ends the session, since the later ones would mean something else.
  int converse() {
    const bool typed = isatty(STDIN_FILENO);
    tell("You decide wherever MPI allows more than one outcome. Type an option's number, or \"help\".\n");
    showMove();
    std::string text;
    while (true) {
      if (typed) tell("(step) ");
      if (!std::getline(std::cin, text)) break;
      const std::vector<std::string_view> lines = linesOf(text);
      const std::string_view line = lines.empty() ? "" : trimmed(lines.front());
      if (!typed && (line.empty() || line.starts_with('#'))) continue;
      if (!typed) tell("(step) " + harmless(line) + "\n");
      try {
        if (!obey(line)) break;
      } catch (const Refusal& refusal) {
        if (!typed) throw;
        tell(harmless(refusal.what()) + "\n");
      }
    }
    if (typed && std::cin.eof()) tell("\n");
    return stepper_.execution().report.firstFailure() ? kExitFault : kExitOk;
  }

 private:
  bool obey(std::string_view line) {
    const std::size_t space = std::min(line.find_first_of(" \t"), line.size());
    const std::string word = lowerCase(line.substr(0, space));
    const std::string argument(trimmed(line.substr(space)));
    const auto is = [&](std::string_view command) { return word == command || word == command.substr(0, 1); };
    const auto count = [&] { return argument.empty() ? 1 : parseCount(argument); };
    if (word.empty() || is("next")) {
      requireChoice();
      for (int left = count(); left > 0 && stepper_.pause(); --left) take(stepper_.defaultOption());
      showMove();
    } else if (is("back")) {
      if (stepper_.made().empty()) throw Refusal("no choice has been made yet, so there is no way back");
      goBack(count());
    } else if (is("save")) {
      save(argument);
    } else if (!argument.empty()) {
      throw Refusal(fmt::format("\"{}\" is not a command; \"help\" lists them", line));
    } else if (std::isdigit(static_cast<unsigned char>(word.front()))) {
      takeNumbered(parseCount(word));
    } else if (is("run") || is("continue")) {
      if (stepper_.pause()) stepper_.runOn();
      showMove();
    } else if (word == "restart") {
      goBack(stepper_.made().size());
    } else if (is("where")) {
      showState();
    } else if (word == "history") {
      showHistory();
    } else if (is("output")) {
      output_ = errors_ = "";
      showNewOutput();
    } else if (is("help") || word == "?") {
      tell(kHelp);
    } else if (is("quit") || word == "exit") {
      return false;
    } else {
      throw Refusal(fmt::format("\"{}\" is not a command; \"help\" lists them", line));
    }
    return true;
  }

  void requireChoice() const {
    if (!stepper_.pause())
      throw Refusal("the execution is over, and no choice is open; \"back\" undoes the last one");
  }

  void take(std::size_t option) {
    tell(fmt::format("Choice {}: {}.\n", stepper_.made().size() + 1,
                     inWords(stepper_.pause()->options[option])));
    stepper_.take(option);
  }

  void takeNumbered(std::size_t number) {
    requireChoice();
    const std::size_t count = stepper_.pause()->options.size();
    if (number > count)
      throw Refusal(fmt::format("there is no option {}; choose from 1 to {}", number, count));
    take(number - 1);
    showMove();
  }

  void goBack(std::size_t count) {
    stepper_.goBack(count);
    output_ = stepper_.execution().output;
    errors_ = stepper_.execution().errors;
    showState();
  }

  void save(std::string path) const {
    if (path.size() > 2 && (path.front() == '"' || path.front() == '\'') && path.back() == path.front()) {
      path = path.substr(1, path.size() - 2);
    }
    ScheduleFile file = stepper_.scheduleFile();
    file.title = "chosen with mpisim step";
    if (path.empty()) {
      path = saveSchedule(file, ".", name_);
    } else {
      saveScheduleAs(file, path);
    }
    tell(fmt::format("Saved{}. Replay it with: mpisim replay {}\n",
                     stepper_.pause() ? ", with defaults for the choices still open" : "", shellWord(path)));
  }

  std::string inWords(const Decision& decision) {
    const SourceLine line = symbolizer_.lineOf(decision.site);
    return harmless(fmt::format("rank {}'s {}{} {}", decision.key.rank, decision.call,
                                line.line ? " at " + fileAndLine(line) : "", effectOf(decision)));
  }

  void showHistory() {
    if (stepper_.made().empty()) tell("No choice has been made yet.\n");
    int number = 0;
    for (const Decision& decision : stepper_.made())
      tell(fmt::format("{:4}. {}\n", ++number, inWords(decision)));
  }

  static void showNew(const std::string& all, std::string& shown, std::FILE* stream) {
    const std::size_t same =
        std::mismatch(all.begin(), all.end(), shown.begin(), shown.end()).first - all.begin();
    // Where the texts part in the middle of a line, that line is shown whole.
    const std::size_t from = same == shown.size() || same == 0 ? same : all.rfind('\n', same - 1) + 1;
    std::fwrite(all.data() + from, 1, all.size() - from, stream);
    std::fflush(stream);
    shown = all;
  }

  void showNewOutput() {
    showNew(stepper_.execution().output, output_, stdout);
    showNew(stepper_.execution().errors, errors_, stderr);
  }

  void showMove() {
    showNewOutput();
    showState();
  }

  void showState() {
    const Report& report = stepper_.execution().report;
    const bool colour = wantsColour(STDERR_FILENO);
    tell("\n" + findingsText(report, colour));
    const Pause* pause = stepper_.pause();
    if (!pause) {
      tell(fmt::format("The execution is over after {}: {}.\n", counted(stepper_.made().size(), "choice"),
                       report.verdict()));
      return;
    }
    std::vector<ReportedPlace> places;
    places.reserve(pause->ranks.size());
    for (const Place& place : pause->ranks) places.push_back(reportedPlace(place, symbolizer_));
    tell(placesText(places, colour));
    tell(fmt::format("Choice {} is open:\n", stepper_.made().size() + 1));
    const std::size_t byDefault = stepper_.defaultOption();
    for (std::size_t index = 0; index < pause->options.size(); ++index) {
      tell(fmt::format("  [{}] {}{}\n", index + 1, inWords(pause->options[index]),
                       index == byDefault ? " (default)" : ""));
    }
  }

  Stepper& stepper_;
  std::string name_;  // for saved schedules
  Symbolizer symbolizer_;
  std::string output_;  // these two have been shown
  std::string errors_;
};

class Step : public Command {
 public:
  void declare(Options& options) override {
    declareProgram(options, words_);
    declareRanks(options, job_);
    options.text("--from", schedulePath_, "FILE",
                 "Step through a saved schedule, in place of -n and PROGRAM");
    options.text("--input", inputPath_, "FILE",
                 "The program's standard input; mpisim's own carries your commands");
    declareFindingOptions(options, job_);
  }

  int execute() override {
    ScheduleFile file = startingPoint();
    if (!inputPath_.empty()) file.input = readFile(inputPath_);
    if (!file.input)
      throw Refusal("this schedule does not hold the program's input; give it with --input FILE");
    const Program program = programOf(file, "");
    Stepper stepper(program, file.job, *file.input);
    return Session(stepper, stemOf(program.name())).converse();
  }

 private:
  ScheduleFile startingPoint() {
    if (schedulePath_.empty() && words_.size() == 1 && words_.front().ends_with(".schedule")) {
      schedulePath_ = std::exchange(words_, {}).front();
    }
    if (schedulePath_.empty()) {
      requireRanks(job_);
      if (words_.empty()) throw Refusal("name a program, or a saved schedule with --from");
      return {.program = words_.front(), .arguments = {words_.begin() + 1, words_.end()}, .job = job_};
    }
    if (!words_.empty() || job_.ranks != 0)
      throw Refusal("a saved schedule has its own program and number of ranks");
    return loadSchedule(schedulePath_);
  }

  std::vector<std::string> words_;
  std::string schedulePath_;
  std::string inputPath_;
  Job job_;
};

const CommandEntry entry({.name = "step",
                          .position = 40,
                          .summary = "Make MPI's choices yourself, one at a time",
                          .examples = "mpisim step -n 3 race.c\n"
                                      "mpisim step race.schedule\n"
                                      "printf '2\\nrun\\nsave\\n' | mpisim step -n 3 race.c"},
                         make<Step>);

}  // namespace
}  // namespace mpisim
