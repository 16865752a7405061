// Each move executes the program afresh with the decisions so far, so going back is forgetting one.
#pragma once

#include <algorithm>

#include "cli/launch.hpp"
#include "report/python/names.hpp"
#include "support/refusal.hpp"

namespace mpisim {

// A schedule has one step for each operation, which for a run of polls tells how the run ends.
inline bool sameOperation(const Decision& one, const Decision& other) {
  return one.key.rank == other.key.rank && one.key.operation == other.key.operation &&
         (one.pick == kBuffer) == (other.pick == kBuffer);
}

inline bool leadsTo(const Decision& option, const Decision& saved) {
  if (!sameOperation(option, saved)) return false;
  if (option.key.turn < saved.key.turn) return isMiss(option.pick);
  return option.key.turn == saved.key.turn && option.pick == saved.pick;
}

// An execution that is paused at a choice, or over.
class GuidedExecution {
 public:
  struct Move {
    std::optional<Decision> taken;  // empty for running on
    bool byDefault = true;
    SourceLine line;   // of `taken`, whose address means nothing to a later execution
    std::string call;  // as it is written there
  };

  // The schedule of `job` gives the default options for as long as the user keeps to them.
  GuidedExecution(const Program& program, Job job, std::string input)
      : program_(program), job_(std::move(job)), input_(std::move(input)) {
    job_.mode = Mode::Follow;
    job_.seed = 0;
    // A schedule that no longer fits is refused before the first prompt.
    if (!job_.schedule.empty()) execute({Move{}});
    execute({});
  }

  const Execution& execution() const { return execution_; }
  Symbolizer& symbolizer() { return *symbolizer_; }
  const Pause* pause() const { return execution_.outcome.pause ? &*execution_.outcome.pause : nullptr; }
  const std::vector<Move>& moves() const { return moves_; }

  // None where every rank is stuck, as running on must not hide a deadlock by buffering.
  std::optional<std::size_t> defaultOption() const {
    if (!pause()) return std::nullopt;
    const Schedule& options = pause()->options;
    for (const Decision& saved : keepsToDefaults(moves_) ? job_.schedule : Schedule()) {
      for (std::size_t index = 0; index < options.size(); ++index) {
        if (leadsTo(options[index], saved)) return index;
      }
    }
    return options.front().pick == kBuffer ? std::nullopt : std::optional<std::size_t>(0);
  }

  void take(std::size_t option) {
    const Decision& taken = pause()->options[option];
    execute(after({taken, option == defaultOption(), symbolizer_->lineOf(taken.site),
                   callAsWritten(taken.call, taken.site, symbolizer())}));
  }
  void runOn() { execute(after({})); }
  void goBack(std::size_t count) { execute({moves_.begin(), moves_.end() - std::min(count, moves_.size())}); }

  ScheduleFile scheduleFile() const {
    return scheduleFileFor(program_, job_, scheduleOf(after({})), job_.machine, input_);
  }

 private:
  static bool keepsToDefaults(const std::vector<Move>& moves) {
    return std::all_of(moves.begin(), moves.end(), [](const Move& move) { return move.byDefault; });
  }

  static bool runsOn(const std::vector<Move>& moves) { return !moves.empty() && !moves.back().taken; }

  std::vector<Move> after(Move move) const {
    std::vector<Move> moves = moves_;
    moves.push_back(std::move(move));
    return moves;
  }

  Schedule scheduleOf(const std::vector<Move>& moves) const {
    if (runsOn(moves) && keepsToDefaults(moves) && !job_.schedule.empty()) return job_.schedule;
    Schedule schedule;
    for (const Move& move : moves) {
      if (!move.taken) continue;
      Decision decision = *move.taken;
      const auto earlier = std::find_if(schedule.begin(), schedule.end(), [&](const Decision& other) {
        return sameOperation(other, decision);
      });
      if (earlier != schedule.end()) {
        if (earlier->deviates() && !decision.deviates()) decision.naturalPick = kSooner;
        schedule.erase(earlier);
      }
      schedule.push_back(std::move(decision));
    }
    return schedule;
  }

  void execute(std::vector<Move> moves) {
    Job job = job_;
    job.schedule = scheduleOf(moves);
    job.pauseAtOpenChoice = !runsOn(moves);
    Execution next =
        launch(program_, job, {.output = OutputUse::Capture, .input = input_, .thenOwnInput = false});
    if (next.report.refusal) throw Refusal(*next.report.refusal);
    if (next.report.coverage == Coverage::Interrupted) throw Refusal("interrupted, so the move was not made");
    execution_ = std::move(next);
    symbolizer_ = std::make_unique<Symbolizer>(execution_.outcome.modules);
    moves_ = std::move(moves);
  }

  const Program& program_;
  Job job_;
  std::string input_;
  std::vector<Move> moves_;
  Execution execution_;
  std::unique_ptr<Symbolizer> symbolizer_;
};

}  // namespace mpisim
