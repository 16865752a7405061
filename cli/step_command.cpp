// mpisim step: the user is the scheduler.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "cli/guided_execution.hpp"
#include "cli/job_options.hpp"
#include "cli/outputs.hpp"
#include "cli/replayed_program.hpp"
#include "report/python/names.hpp"
#include "report/text_report.hpp"
#include "simcore/base/thread_name.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

namespace mpisim {
namespace {

constexpr const char* kHelp =
    "  NUMBER       take that option\n"
    "  next [N]     take the default option, N times; on a terminal Enter does so too\n"
    "  run          take default options to the end\n"
    "  back [N]     undo N moves; \"run\" is one move\n"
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
      return "returns without waiting for the other side";
    case kGoAhead:
      return "goes ahead now";
    default:
      break;
  }
  if (decision.key.kind == ChoiceKind::Thread)
    return fmt::format("in {} comes next", threadInWords(decision.pick));
  if (decision.key.kind == ChoiceKind::File)
    return fmt::format("waits until rank {} has used the same file or folder", decision.pick);
  if (decision.key.kind == ChoiceKind::Source) {
    return fmt::format("{} rank {}'s message", decision.call.ends_with("robe") ? "finds" : "takes",
                       decision.pick);
  }
  if (decision.call == "MPI_Test" || decision.call == "MPI_Testall") return "succeeds";
  return fmt::format("completes request {}", decision.pick);
}

// The dialogue.
class Session {
 public:
  Session(GuidedExecution& guided, std::string name) : guided_(guided), name_(std::move(name)) {}

  // A mistake in piped commands ends the session, since the later ones would mean something else.
  int converse() {
    const bool typed = isatty(STDIN_FILENO);
    tell("You decide wherever MPI allows more than one outcome. Type an option's number, or \"help\".\n");
    showMove();
    std::string text;
    while (true) {
      if (typed) tell("(step) ");
      if (!std::getline(std::cin, text)) break;
      const std::vector<std::string_view> lines = linesOf(plainText(text, "the list of commands"));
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
    return guided_.execution().report.firstFailure() ? kExitFault : kExitOk;
  }

 private:
  bool obey(std::string_view line) {
    const std::size_t space = std::min(line.find_first_of(" \t"), line.size());
    const std::string word = lowerCase(line.substr(0, space));
    const std::string argument(trimmed(line.substr(space)));
    const auto is = [&](std::string_view command) { return word == command || word == command.substr(0, 1); };
    if (!argument.empty() && !is("next") && !is("back") && !is("save")) throw notACommand(line);
    const auto count = [&] { return argument.empty() ? 1 : parseCount(argument); };
    if (word.empty() || is("next")) {
      takeDefaults(count());
    } else if (is("back")) {
      if (guided_.moves().empty()) throw Refusal("no choice has been made yet, so there is no way back");
      goBack(count());
    } else if (is("save")) {
      save(argument);
    } else if (std::isdigit(static_cast<unsigned char>(word.front()))) {
      takeNumbered(parseCount(word));
    } else if (is("run") || is("continue")) {
      if (guided_.defaultOption()) guided_.runOn();
      showMove();
    } else if (word == "restart") {
      goBack(guided_.moves().size());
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
      throw notACommand(line);
    }
    return true;
  }

  static Refusal notACommand(std::string_view line) {
    return Refusal(fmt::format("\"{}\" is not a command; \"help\" lists them", line));
  }

  void requireChoice() const {
    if (!guided_.pause())
      throw Refusal("the execution is over, and no choice is open; \"back\" undoes the last one");
  }

  void take(std::size_t option) {
    tell(fmt::format("Choice {}: {}.\n", guided_.moves().size() + 1,
                     inWords(guided_.pause()->options[option])));
    guided_.take(option);
  }

  void takeDefaults(int count) {
    for (; count > 0 && guided_.defaultOption(); --count) take(*guided_.defaultOption());
    showMove();
  }

  void takeNumbered(std::size_t number) {
    requireChoice();
    const std::size_t count = guided_.pause()->options.size();
    if (number > count)
      throw Refusal(fmt::format("there is no option {}; choose from 1 to {}", number, count));
    take(number - 1);
    showMove();
  }

  void goBack(std::size_t count) {
    guided_.goBack(count);
    output_ = guided_.execution().output;
    errors_ = guided_.execution().errors;
    showState();
  }

  void save(std::string path) const {
    if (path.size() > 2 && (path.front() == '"' || path.front() == '\'') && path.back() == path.front()) {
      path = path.substr(1, path.size() - 2);
    }
    ScheduleFile file = guided_.scheduleFile();
    file.title = "chosen with mpisim step";
    if (path.empty()) {
      path = saveSchedule(file, ".", name_);
    } else {
      const std::string text = scheduleTextAt(file, path);
      const OutputFile output{"save", output_kind::exactly(text), path};
      checkOutputs({output}, {});
      output.write(text);
    }
    tell(fmt::format("Saved{}. Replay it with: {}\n",
                     guided_.pause() ? ", with defaults for the choices still open" : "",
                     replayCommand(path)));
  }

  std::string inWords(const Decision& option) {
    Symbolizer& symbolizer = guided_.symbolizer();
    return inWords(option, symbolizer.lineOf(option.site),
                   callAsWritten(option.call, option.site, symbolizer));
  }

  static std::string inWords(const Decision& decision, const SourceLine& line, const std::string& call) {
    return harmless(fmt::format("rank {}'s {}{} {}", decision.key.rank, call,
                                line.line ? " at " + fileAndLine(line) : "", effectOf(decision)));
  }

  void showHistory() {
    if (guided_.moves().empty()) tell("No choice has been made yet.\n");
    int number = 0;
    for (const GuidedExecution::Move& move : guided_.moves()) {
      tell(fmt::format("{:4}. {}\n", ++number,
                       move.taken ? inWords(*move.taken, move.line, move.call) : "defaults to the end"));
    }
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
    showNew(guided_.execution().output, output_, stdout);
    showNew(guided_.execution().errors, errors_, stderr);
  }

  void showMove() {
    showNewOutput();
    showState();
  }

  // Ranks that stand alike share a place.
  std::vector<ReportedPlace> placesOf(const Pause& pause) {
    std::vector<ReportedPlace> places;
    std::map<std::tuple<std::vector<Address>, std::string, std::string>, std::size_t> positions;
    for (const Place& place : pause.ranks) {
      const auto [entry, isNew] =
          positions.try_emplace({place.stack, place.call, place.label}, places.size());
      if (isNew) {
        places.push_back(reportedPlace(place, guided_.symbolizer()));
      } else {
        std::vector<RankId>& ranks = places[entry->second].ranks;
        ranks.insert(ranks.end(), place.ranks.begin(), place.ranks.end());
      }
    }
    return places;
  }

  void showState() {
    const Report& report = guided_.execution().report;
    const bool colour = wantsColour(STDERR_FILENO);
    tell("\n" + findingsText(report, colour));
    const Pause* pause = guided_.pause();
    if (!pause) {
      tell(fmt::format("The execution is over: {}.\n", report.verdict()));
      return;
    }
    const std::optional<std::size_t> byDefault = guided_.defaultOption();
    if (pause->options.front().pick == kBuffer) {
      tell("No rank can go on, unless you take one of the liberties that MPI gives a library:\n");
    } else {
      tell(placesText(placesOf(*pause), colour));
      tell(fmt::format("Choice {} is open:\n", guided_.moves().size() + 1));
    }
    for (std::size_t index = 0; index < pause->options.size(); ++index) {
      tell(fmt::format("  [{}] {}{}\n", index + 1, inWords(pause->options[index]),
                       index == byDefault ? " (default)" : ""));
    }
  }

  GuidedExecution& guided_;
  std::string name_;    // for saved schedules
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
    if (!inputPath_.empty()) file.input = plainInput(readFile(inputPath_), inputPath_);
    if (!file.input)
      throw Refusal("this schedule does not hold the program's input; give it with --input FILE");
    const Program program = programFor(file);
    GuidedExecution guided(program, file.job, *file.input);
    return Session(guided, stemOf(program.name())).converse();
  }

 private:
  Program programFor(ScheduleFile& file) const {
    if (schedulePath_.empty()) return Program(words_);
    const ReplayedProgram replayed = findProgram(file, schedulePath_);
    announce(replayed);
    return replayed.program;
  }

  ScheduleFile startingPoint() {
    if (schedulePath_.empty() && words_.size() == 1 && words_.front().ends_with(".schedule")) {
      schedulePath_ = std::exchange(words_, {}).front();
    }
    if (schedulePath_.empty()) {
      requireRanks(job_);
      if (words_.empty()) throw Refusal("name a program, or a saved schedule with --from");
      return {.job = job_};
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

const CommandEntry stepEntry({.name = "step",
                              .position = 40,
                              .summary = "Make MPI's choices yourself, one at a time",
                              .examples = "mpisim step -n 3 race.c\n"
                                          "mpisim step race.schedule\n"
                                          "printf '2\\nrun\\nsave\\n' | mpisim step -n 3 race.c"},
                             make<Step>);

}  // namespace
}  // namespace mpisim
