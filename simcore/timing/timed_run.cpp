#include "simcore/timing/timed_run.hpp"

#include "simcore/diagnosis/deadlock.hpp"
#include "simcore/diagnosis/debugger.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/diagnosis/repeat_watch.hpp"
#include "simcore/diagnosis/standstill.hpp"
#include "simcore/ranks/this_rank.hpp"
#include "simcore/timing/timed_engine.hpp"

namespace mpisim {
namespace {

// A launcher takes a moment to stop the other ranks after one has failed.
constexpr Seconds kGraceAfterFailure = 1e-3;
constexpr std::uint32_t kEventsBetweenLooks = 1024;
constexpr std::uint64_t kInstructionsPerEvent = 300;
constexpr std::uint64_t kMostWorkOfASequel = 10'000'000'000;

// Fires events and resumes ranks until nothing is left to do, and says how that ended.
class TimedRun final : TurnOrder, Sequel {
 public:
  TimedRun(const Job& job, const Surroundings& surroundings)
      : job_(job),
        host_(surroundings.host),
        heartbeat_(surroundings.heartbeat),
        surroundings_(surroundings),
        run_(job, surroundings),
        engine_(job, surroundings_, run_) {
    surroundings_.print = [this, &surroundings](RankId rank, int stream, std::string_view text) {
      if (sequel_) return;
      lastLines_.note(rank, text);
      surroundings.print(rank, stream, text);
    };
  }

  Outcome perform() {
    const DebuggerView view([this] { return scene(); }, job_.ranks);
    Timeline& timeline = run_.timeline;
    for (RankId rank = 0; rank < job_.ranks && !run_.outcome.refusal && !heartbeat_.interrupted; ++rank) {
      timeline.setSpeed(rank, run_.hardware->secondsPerInstruction(rank));
      host_.setCore(rank, run_.hardware->coreOf(rank));
      mpisim_current_rank = rank;
      do {
        beginTurn(rank);
        noteStop(rank, host_.resume(rank));
      } while (canGoOn(rank));
    }
    timeline.othersCanRun = false;
    moveRanks();
    if (heartbeat_.interrupted) run_.outcome.coverage = Coverage::Interrupted;
    conclude();
    return std::move(run_.outcome);
  }

 private:
  using State = Timeline::State;

  struct Trial {
    std::uint64_t endsAt = 0;  // in work
    std::function<bool()> enough;
  };

  void moveRanks() {
    do {
      for (host_.resumeInTurn(nextTurn(-1), *this); untilLook_ == 0; host_.resumeInTurn(nextTurn(-1), *this))
        look();
    } while (run_.timeline.events.empty() && !heartbeat_.interrupted && unparkForLastLook());
    mpisim_current_rank = -1;
  }

  // The run is over, so nothing has to be undone. A debugger would stop at its breakpoints.
  bool goOn(std::span<const RequestRef> sends, const std::function<bool()>& enough) override {
    if (job_.underDebugger || !host_.seal()) return false;
    sequel_ = {sequel_ ? sequel_->endsAt : work() + kMostWorkOfASequel, enough};
    engine_.scheduler.rules.tracer = Tracer(nullptr);
    untilLook_ = stride_ = 1;
    for (const RequestRef& send : sends) engine_.scheduler.rules.complete(send);
    moveRanks();
    return cameToRest();
  }

  bool cameToRest() const {
    const Timeline& timeline = run_.timeline;
    return timeline.events.empty() && timeline.deadline > timeline.events.now() && !anyDead_ &&
           !run_.outcome.refusal && !heartbeat_.interrupted;
  }

  std::uint64_t work() const { return fired_ * kInstructionsPerEvent + run_.outcome.summary.instructions; }

  [[gnu::flatten]] RankId after(RankId rank, Stop stop) override {
    noteStop(rank, stop);
    return nextTurn(rank);
  }

  // The first that can go on: `rank` itself unless it is -1, else one that has been woken.
  RankId nextTurn(RankId rank) {
    while (rank < 0 || !canGoOn(rank)) {
      rank = nextWoken();
      if (rank < 0) return -1;
    }
    beginTurn(rank);
    return rank;
  }

  RankId nextWoken() {
    std::vector<RankId>& woken = run_.timeline.woken;
    if (wokenTaken_ == woken.size()) {
      woken.clear();
      wokenTaken_ = 0;
      if (!fireUntilWoken()) return -1;
    }
    run_.timeline.othersCanRun = wokenTaken_ + 1 < woken.size();
    return mpisim_current_rank = woken[wokenTaken_++];
  }

  bool fireUntilWoken() {
    Timeline& timeline = run_.timeline;
    EventQueue& events = timeline.events;
    while (timeline.woken.empty()) {
      if (untilLook_ == 0 || events.empty() || events.now() > timeline.deadline || heartbeat_.interrupted)
        return false;
      --untilLook_;
      events.fireNext();
    }
    return true;
  }

  // Only while no rank runs.
  void look() {
    const EventQueue& events = run_.timeline.events;
    heartbeat_.messages = run_.outcome.summary.messages;
    heartbeat_.simulatedSeconds = events.now();
    engine_.scheduler.tidyPath();
    fired_ += stride_;
    if (sequel_) {
      if (sequel_->enough() || work() > sequel_->endsAt) run_.timeline.deadline = -1;
      untilLook_ = 1;
      return;
    }
    if (repeats_.wantsLook(work()) && !anyDead_) {
      if (engine_.ranksPausedInWork() > 0) {
        untilLook_ = stride_ = 1;
        return;
      }
      const auto endless =
          repeats_.look(scene(), {work(), run_.idle.outside(), events.now(), events.lastTime()});
      if (endless && (std::exchange(parkedHadLook_, true) || !unparkForLastLook())) {
        report(*endless);
        run_.timeline.deadline = -1;
      }
      this_rank::scrubbing = repeats_.isOpen();
    }
    untilLook_ = stride_ = repeats_.isOpen() ? 1 : kEventsBetweenLooks;
  }

  bool canGoOn(RankId rank) {
    while (run_.timeline.state(rank) == State::Running) {
      if (engine_.prepareReply(rank)) return true;
      if (run_.timeline.state(rank) == State::Dead) retire(rank, Stop::Suspended);
    }
    return false;
  }

  void beginTurn(RankId rank) {
    heartbeat_.runningRank = rank;
    engine_.noteResume();
  }

  void noteStop(RankId rank, Stop stop) {
    if (stop != Stop::Suspended || run_.timeline.state(rank) == State::Dead) retire(rank, stop);
  }

  [[gnu::noinline]] void retire(RankId rank, Stop stop) {
    Timeline& timeline = run_.timeline;
    engine_.beginOperation({});
    engine_.output.flush(rank);
    if (const Tracer& tracer = engine_.scheduler.rules.tracer)
      tracer.ended(timeline.clock(rank), run_.world, rank, timeline.stalled(rank));
    if (stop != Stop::Suspended) {
      if (run_.outcome.programStatus == 0) run_.outcome.programStatus = host_.exitStatus();
      const std::optional<Finding> failure = failureOf(host_, rank, stop);
      timeline.setState(rank, failure ? State::Dead : State::Ended);
      if (!failure) return;
      run_.findings.add(*failure);
    }
    anyDead_ = true;
    if (stop != Stop::Exited)
      timeline.deadline = std::min(timeline.deadline, timeline.clock(rank) + kGraceAfterFailure);
  }

  // A parked rank may be watching shared memory or a file, which change without an event.
  bool unparkForLastLook() {
    if (run_.timeline.events.now() > run_.timeline.deadline) return false;
    for (RankId rank = 0; rank < job_.ranks; ++rank) {
      if (run_.timeline.state(rank) == State::Parked && run_.idle.hasMissedActivity(rank))
        engine_.scheduler.disturb(rank);
    }
    return !run_.timeline.woken.empty();
  }

  Scene scene() {
    const auto statusOf = [this](RankId rank) {
      const State state = run_.timeline.state(rank);
      if (run_.timeline.isOver(rank)) return RankStatus{.ended = true};
      if (const PollingLoop* loop = run_.idle.loopOf(rank)) return loop->status;
      return state == State::Blocked ? statusOfWait(run_.world.waiting(rank)) : RankStatus{};
    };
    return {run_.world, host_, statusOf, [](RankId) {},
            [this] { return engine_.scheduler.latestWildcardMatches(); }};
  }

  void conclude() {
    Outcome& outcome = run_.outcome;
    const Timeline& timeline = run_.timeline;
    const bool ranToTheEnd = cameToRest();
    bool allEnded = true;
    RankId last = 0;
    for (RankId rank = 0; rank < job_.ranks; ++rank) {
      if (timeline.clock(rank) > timeline.clock(last)) last = rank;
      allEnded = allEnded && timeline.state(rank) == State::Ended;
    }
    outcome.simulatedSeconds = timeline.clock(last);
    if (allEnded) outcome.criticalPath = run_.path.sharesOf(last);
    if (outcome.coverage == Coverage::Interrupted && !allEnded) outcome.standstill = {placesOfRanks(scene())};
    engine_.output.finish();
    if (outcome.standstill) outcome.standstill->lastLines = lastLines_.all();

    if (ranToTheEnd) outcome.refusal = run_.choices.script().firstNotDone();
    if (ranToTheEnd && !outcome.refusal && allEnded) reportLeftovers();
    const Traffic traffic = engine_.scheduler.collectiveTraffic();
    outcome.summary.messages += traffic.messages;
    outcome.summary.bytes += traffic.bytes;
    outcome.schedule = run_.choices.made();
    if (ranToTheEnd && !outcome.refusal && !allEnded) reportDeadlock();
    outcome.findings = run_.findings.take();
    for (Evidence& evidence : outcome.findings) {
      evidence.schedule = outcome.schedule;
      explainMismatchByException(scene(), evidence.finding);
    }
  }

  // What happens in a sequel is no part of the run.
  void reportDeadlock() {
    Outcome outcome = run_.outcome;
    const std::vector<Evidence> earlier = run_.findings.take();
    const Finding deadlock = explainDeadlock(scene(), Knot(scene()), *this);
    run_.outcome = std::move(outcome);
    run_.findings.take();
    for (const Evidence& evidence : earlier) run_.findings.add(evidence.finding);
    report(deadlock);
  }

  void reportLeftovers() {
    for (const Finding& finding : leftovers(run_.world)) run_.findings.add(finding);
    if (job_.assumesBuffering) return;
    if (const auto warning = run_.audit.conclude()) run_.findings.add(*warning);
  }

  void report(const Finding& deadlock) {
    run_.findings.add(deadlock);
    if (run_.outcome.programStatus == 0) run_.outcome.programStatus = 1;
    if (job_.underDebugger) showFault(deadlock.places.front().ranks.front());
  }

  const Job& job_;
  RankHost& host_;
  Heartbeat& heartbeat_;
  Surroundings surroundings_;
  LastLines lastLines_;
  RunState run_;
  TimedEngine engine_;
  std::size_t wokenTaken_ = 0;
  RepeatWatch repeats_{512};
  std::uint64_t fired_ = 0;
  std::uint32_t stride_ = kEventsBetweenLooks;
  std::uint32_t untilLook_ = stride_;
  std::optional<Trial> sequel_;
  bool parkedHadLook_ = false;
  bool anyDead_ = false;
};

}  // namespace

Outcome run(const Job& job, const Surroundings& surroundings) {
  return TimedRun(job, surroundings).perform();
}

}  // namespace mpisim
