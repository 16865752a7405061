#include "simcore/explore/single_execution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "simcore/choice/script.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/diagnosis/repeat_watch.hpp"
#include "simcore/diagnosis/standstill.hpp"
#include "simcore/explore/stuck_execution.hpp"
#include "simcore/rules/line_buffers.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kMostNaturalDecisions = 1000;

class Player {
 public:
  Player(SearchPath& path, const Schedule& schedule, bool pauses)
      : path_(path),
        context_(path.context),
        script_(schedule),
        pauses_(pauses),
        shouldStop_(context_.shouldStop),
        effortAtStart_(context_.runner.effort()) {
    ExecutionSettings& settings = context_.settings;
    settings.script = &script_;
    settings.savesSteps = settings.trustsSendRecord = false;
    settings.onBuffering = [this](RankId rank, const RequestRecord& request) {
      if (firstBuffered_) return;
      firstBuffered_ = placeAt(rank, request.origin,
                               request.kind == RequestKind::Send
                                   ? "in this schedule, an earlier send from here was buffered"
                                   : "in this schedule, it returned before all ranks had called it");
    };
    context_.shouldStop = [this] { return shouldStop_() || goesInCircles(); };
    settings.pollBound = kFirstPollBound;
    for (const Decision& decision : schedule) {
      settings.pollBound = std::clamp(decision.key.turn + 1, settings.pollBound, kLastPollBound);
    }
  }
  ~Player() {
    context_.shouldStop = std::move(shouldStop_);
    context_.settings.script = nullptr;
    context_.settings.onBuffering = nullptr;
  }
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;

  ExecutionResult play() {
    execution_ = &path_.restart();
    while (step()) {
    }
    result_.onlyLeftSteps = !result_.misfit && !result_.stopped && !result_.pause;
    if (result_.onlyLeftSteps) result_.misfit = script_.firstNotDone();
    return std::move(result_);
  }

 private:
  bool step() {
    const Execution::Halt halt = execution_->proceed();
    for (const Ref<SharedFinding>& each : execution_->now.unreported) add(each->finding);
    execution_->now.unreported.clear();
    if (execution_->now.promises.empty()) promised_ = nullptr;
    if (circle_) {
      result_.findings.push_back(std::move(*circle_));
      // The circle itself is natural.
      result_.schedule = deviationsOf(std::move(result_.schedule));
      if (execution_->now.status == 0) execution_->now.status = 1;
      return false;
    }
    result_.stopped = halt == Execution::Halt::Stopped;
    if (halt == Execution::Halt::Impossible) return brokenPromise();
    if (halt != Execution::Halt::Choice && halt != Execution::Halt::Stuck) return false;

    const ChoicePoint point = execution_->choice();
    options_.clear();
    execution_->addReadyOptions(point, options_);
    ready_ = options_.size();
    if (!script_.empty() || pauses_ || ready_ == 0) execution_->addPromises(point, options_);
    if (halt == Execution::Halt::Stuck) keepFirstScripted();
    const Option* option = scriptedOption();
    if (result_.misfit) return false;
    if (option == nullptr) {
      if (halt == Execution::Halt::Stuck) reportDeadlock();
      if (pauses_ && options_.size() > (ready_ > 0 ? 1 : 0)) return pause();
      if (halt == Execution::Halt::Stuck) return false;
      if (ready_ == 0) return brokenPromise();
      option = options_.data();
    }
    ++result_.choices;
    workAtChoice_ = work();
    Decision decision = decisionFor(*option, ready_ > 0 ? options_.data() : nullptr);
    if (decision.deviates() || result_.schedule.size() < kMostNaturalDecisions) {
      append(result_.schedule, std::move(decision));
    }
    execution_->take(*option);
    return true;
  }

  void add(Finding finding) {
    if (execution_->now.halted) explainMismatchByException(execution_->scene(), finding);
    // A reader who assumes that calls wait for each other would not believe the finding otherwise.
    if (firstBuffered_ && finding.kind != FindingKind::Warning && finding.kind != FindingKind::Error) {
      finding.places.push_back(*firstBuffered_);
    }
    result_.findings.push_back(std::move(finding));
  }

  // Buffering one send can complete another, so they go in the order of the schedule.
  void keepFirstScripted() {
    const auto decisionOn = [&](const Option& option) {
      return script_.find(option.key.rank, option.key.operation, option.key.kind);
    };
    const Decision* first = nullptr;
    for (const Option& option : options_) {
      const Decision* decision = decisionOn(option);
      if (decision != nullptr && (first == nullptr || decision < first)) first = decision;
    }
    if (first != nullptr)
      std::erase_if(options_, [&](const Option& each) { return decisionOn(each) != first; });
  }

  const Option* scriptedOption() {
    const Decision* about = nullptr;
    const Option* leave = nullptr;
    std::uint32_t lastTurn = 0;
    for (const Option& option : options_) {
      const Decision* decision = script_.find(option.key.rank, option.key.operation, option.key.kind);
      // A run of polls that has missed as it was told goes on naturally.
      if (decision == nullptr ||
          (isMiss(decision->pick) && execution_->now.ranks[option.key.rank].turn > decision->key.turn))
        continue;
      if (option.point.kind == ChoicePoint::Kind::Hold && option.key.turn != decision->key.turn) continue;
      about = decision;
      lastTurn = std::max(lastTurn, option.key.turn);
      if (isMiss(option.pick)) leave = &option;
      const bool same = isMiss(option.pick) ? isMiss(decision->pick) : decision->pick == option.pick;
      if (!same || decision->key.turn != option.key.turn || !Script::fits(*decision, option.call())) continue;
      script_.markDone(*decision);
      if (promised_ == nullptr) promised_ = decision;
      return &option;
    }
    if (about == nullptr) return nullptr;
    if (leave != nullptr && (about->key.turn > lastTurn || isMiss(about->pick))) {
      script_.markDone(*about, isMiss(about->pick));
      return leave;
    }
    const char* call = options_.front().call();
    result_.misfit = script_.misfit(*about, Script::fits(*about, call) || about->key.turn > 0
                                                ? "now that cannot happen"
                                                : fmt::format("now it calls {} there", call));
    return nullptr;
  }

  bool brokenPromise() {
    result_.misfit = promised_ != nullptr ? script_.misfit(*promised_, "now that cannot happen")
                                          : "the program no longer fits this schedule";
    return false;
  }

  void reportDeadlock() {
    result_.stuck = true;
    if (!execution_->now.anyDead) add(explainStuck(*execution_, context_, Knot(execution_->scene())));
  }

  bool pause() {
    const Scene scene = execution_->scene();
    Pause& paused = result_.pause.emplace();
    for (RankId rank = 0; rank < scene.world.size(); ++rank) {
      const RankStatus status = scene.statusOf(rank);
      if (status.ended) {
        paused.ranks.push_back({{rank}, {}, "", describeStatus(scene.world, rank, status)});
      } else {
        addPlacesOfRank(scene, rank, status, paused.ranks);
      }
    }
    for (const Option& option : options_) {
      paused.options.push_back(decisionFor(option, ready_ > 0 ? options_.data() : nullptr));
    }
    return false;
  }

  std::uint64_t work() const { return (context_.runner.effort() - effortAtStart_) * kInstructionsPerEffort; }

  bool goesInCircles() {
    if (!circle_ && watch_.wantsLook(work()) && !execution_->now.anyDead) {
      circle_ = watch_.look(execution_->scene(), {work(), filesAndClocks()});
      if (circle_ && !everyRankHadItsTurn()) circle_.reset();
    }
    return circle_.has_value();
  }

  Fingerprint filesAndClocks() const {
    const ExecutionState& now = execution_->now;
    Fingerprint print = now.files.fingerprint();
    for (RankId rank = 0; context_.traits.readsClock && rank < now.world.size(); ++rank)
      print.add(std::bit_cast<std::uint64_t>(now.timeOf(rank).total()));
    return print;
  }

  // Choices wait until no rank can move, so a loop without any keeps others from making theirs.
  bool everyRankHadItsTurn() const {
    const ExecutionState& now = execution_->now;
    if (workAtChoice_ > work() / 4 * 3) return now.fair;
    for (RankId rank = 0; rank < now.world.size(); ++rank) {
      const bool mayReceive = now.world.hasUndecided(rank) && !now.world.unreceived(rank).empty();
      const Block& block = now.ranks[rank].block();
      if (!block.isFinal() &&
          (mayReceive || block.poll || block.kind != Block::Kind::Wait || block.mode != WaitFor::All))
        return false;
    }
    return true;
  }

  SearchPath& path_;
  SearchContext& context_;
  Execution* execution_ = nullptr;
  Script script_;
  bool pauses_;
  std::function<bool()> shouldStop_;
  std::uint64_t effortAtStart_;
  ExecutionResult result_;
  std::vector<Option> options_;
  std::size_t ready_ = 0;
  const Decision* promised_ = nullptr;
  std::optional<Place> firstBuffered_;
  RepeatWatch watch_{2};
  std::uint64_t workAtChoice_ = 0;
  std::optional<Finding> circle_;
};

}  // namespace

int naturalPickFor(const Option& option, const Option* natural) {
  if (natural == nullptr) return kNothing;
  return !isMiss(option.pick) && !isMiss(natural->pick) && natural->key != option.key ? kSooner
                                                                                      : natural->pick;
}

Decision decisionFor(const Option& option, const Option* natural) {
  return {option.key, option.call(), option.pick, naturalPickFor(option, natural), option.origin.site};
}

void append(Schedule& schedule, Decision decision) {
  for (auto earlier = schedule.rbegin(); decision.key.turn > 0 && earlier != schedule.rend(); ++earlier) {
    if (earlier->key.rank != decision.key.rank || topicOf(earlier->key.kind) != ChoiceKind::Source) continue;
    if (earlier->key.operation != decision.key.operation) {
      if (decision.key.kind == ChoiceKind::Cancel) continue;
      break;
    }
    if (earlier->deviates() && !decision.deviates()) decision.naturalPick = kSooner;
    schedule.erase(std::next(earlier).base());
    break;
  }
  schedule.push_back(std::move(decision));
}

ExecutionResult play(SearchPath& path, const Schedule& schedule, bool pauseAtOpenChoice) {
  return Player(path, schedule, pauseAtOpenChoice).play();
}

ExecutionResult playAloud(SearchPath& path, const Schedule& schedule, const Surroundings& surroundings,
                          bool pauses) {
  SearchContext& context = path.context;
  LineBuffers lines;
  context.settings.print = [&](RankId rank, int stream, std::string_view text) {
    lines.write(rank, stream, text, surroundings.print);
  };
  ExecutionResult played = play(path, schedule, pauses);
  context.settings.print = nullptr;
  lines.flushAll(surroundings.print);
  return played;
}

void adopt(const ExecutionResult& played, FindingLog& log) {
  for (const Finding& finding : played.findings) {
    if (Evidence* evidence = log.add(finding)) evidence->schedule = played.schedule;
  }
}

void noteRefusal(const SearchContext& context, Outcome& outcome) {
  if (!context.refusal) return;
  const Bytes text = context.refusal->data->bytes();
  outcome.refusal.emplace(reinterpret_cast<const char*>(text.data()), text.size());
  outcome.refusalSite = context.refusal->origin.site;
}

Seconds latestClock(const ExecutionState& state) {
  Seconds latest = 0;
  for (RankId rank = 0; rank < state.world.size(); ++rank)
    latest = std::max(latest, state.timeOf(rank).total());
  return latest;
}

}  // namespace mpisim
