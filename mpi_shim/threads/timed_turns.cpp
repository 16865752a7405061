// A thread runs ahead to its next Step, and then owes the time that this took. The rank's clock moves on
// until some thread has paid, and that one takes its step. So steps happen in the order of simulated time.
// Threads that owe time share the rank's cores equally.
#include <algorithm>

#include "mpi_shim/threads/mpi_waits.hpp"
#include "mpi_shim/threads/turns.hpp"
#include "simcore/protocol/port.hpp"
#include "simcore/ranks/metering.hpp"

namespace mpisim::threads {
namespace {

// Rounding leaves less than this.
constexpr Seconds kNoWork = 1e-13;

bool isIdling(Step::Kind kind) { return kind == Step::Kind::Yield || kind == Step::Kind::Missed; }

ThreadActivity activityOf(const Thread& thread) {
  using enum Wait::For;
  const Wait::For what = thread.wait.what;
  if (what == Team || what == Ever) return ThreadActivity::Idle;
  if (what == Mpi || thread.step.kind == Step::Kind::Missed) return ThreadActivity::WaitingInMpi;
  if (what == Time) return ThreadActivity::Sleeping;
  return what == Nothing ? ThreadActivity::Computing : ThreadActivity::WaitingForThreads;
}

struct Survey {
  explicit Survey(const Scheduler& scheduler) {
    for (Context* thread : scheduler.all()) {
      if (thread == nullptr) continue;
      if (thread->wait.what == Wait::For::Mpi && inMpi == nullptr) inMpi = thread;
      firstTimer = std::min(firstTimer, thread->timeLeft);
      if (thread->workLeft == 0) continue;
      ++working;
      idling += isIdling(thread->step.kind) || thread->spins ? 1 : 0;
      polls = polls || thread->step.kind == Step::Kind::Missed;
      leastWork = std::min(leastWork, thread->workLeft);
    }
    if (working > scheduler.cores) speed = scheduler.cores / working;
  }

  Seconds untilChange() const { return std::min(speed == 1 ? leastWork : leastWork / speed, firstTimer); }
  // Nothing inside the rank is going to end the loops that its threads wait in.
  bool onlyIdles() const { return working > 0 && idling == working && firstTimer == kForever; }

  Context* inMpi = nullptr;
  int working = 0;
  int idling = 0;
  bool polls = false;
  Seconds leastWork = kForever;
  Seconds firstTimer = kForever;
  double speed = 1;  // of each thread that works
};

class TimedTurn {
 public:
  explicit TimedTurn(Scheduler& scheduler) : scheduler_(scheduler), self_(scheduler.current()) {}

  ThreadId next() {
    chargeLatestTurn();
    for (;;) {
      for (const Context* thread : scheduler_.all()) {
        if (thread != nullptr && thread->isReady()) return prepare(*thread);
      }
      const Survey survey(scheduler_);
      if (survey.inMpi != nullptr && self_.wait.what != Wait::For::Mpi) return survey.inMpi->id;
      if (Context* answered = survey.inMpi != nullptr ? passInMpi(survey) : passAlone(survey)) {
        answered->workLeft = 0;
        return answered->id;
      }
    }
  }

 private:
  Lap report() { return report(self_, true); }
  Lap report(const Thread& thread, bool sharesClock) {
    return port::lap({.computed = std::exchange(scheduler_.unreportedTime, 0),
                      .thread = thread.id,
                      .activity = sharesClock ? activityOf(thread) : ThreadActivity::Idle,
                      .lackedCores = std::exchange(scheduler_.lackedCores, false),
                      .sharesClock = sharesClock,
                      .idled = self_.step.kind == Step::Kind::Yield || self_.spins});
  }

  void chargeLatestTurn() {
    const Lap lap = report();
    // The thread's own MPI calls have moved the clock, and the others worked meanwhile.
    if (lap.elapsed > 0) {
      const Seconds limit = std::exchange(self_.timeLeft, kForever);
      pass(lap.elapsed, Survey(scheduler_).speed);
      self_.timeLeft = limit;
    }
    self_.workLeft += lap.worked;
    if (self_.step.kind == Step::Kind::Blocked) return;
    self_.workLeft += isIdling(self_.step.kind) ? cost::kYield : cost::kStep;
  }

  void pass(Seconds duration, double speed) {
    const Seconds done = duration * speed;
    for (Context* thread : scheduler_.all()) {
      if (thread != nullptr)
        thread->workLeft = thread->workLeft > done + kNoWork ? thread->workLeft - done : 0;
    }
    scheduler_.countDown(duration);
  }

  ThreadId prepare(const Context& next) {
    const bool isAlone = scheduler_.activeThreads() == 1;
    metering.setBusyCores(static_cast<int>(std::min<double>(scheduler_.activeThreads(), scheduler_.cores)));
    const bool usesClock = next.step.kind == Step::Kind::Mpi || next.step.kind == Step::Kind::Clock ||
                           next.step.kind == Step::Kind::Missed;
    if (isAlone || (usesClock && scheduler_.unreportedTime > 0)) report(next, !isAlone);
    return next.id;
  }

  void compute(const Survey& survey) {
    scheduler_.unreportedTime += survey.untilChange();
    scheduler_.lackedCores = survey.working - survey.idling > scheduler_.cores;
    pass(survey.untilChange(), survey.speed);
  }

  Context* passAlone(const Survey& survey) {
    if (survey.untilChange() == kForever) standStill(scheduler_);
    if (survey.working == 0) {
      report();
      port::direct::sleep(survey.firstTimer);
      pass(std::max(report().elapsed, survey.firstTimer), 1);
      return nullptr;
    }
    compute(survey);
    // The engine finds out whether such a loop can end, and hurries one that waits for a clock.
    if (survey.onlyIdles() && !survey.polls) {
      report();
      idleOutsideMpi(scheduler_);
      report();
    } else if (survey.polls && !survey.onlyIdles()) {
      port::direct::now();
    }
    return nullptr;
  }

  Context* passInMpi(const Survey& survey) {
    if (survey.onlyIdles()) {
      compute(survey);
      report();
      Context* answered = pollMpi(scheduler_);
      pass(report().elapsed, survey.speed);
      return answered;
    }
    if (scheduler_.unreportedTime > 0) report();
    const MpiNews news = awaitMpi(scheduler_, {survey.untilChange(), survey.working > 0});
    pass(std::max(report().elapsed, news.timedOut ? survey.untilChange() : 0), survey.speed);
    return news.answered;
  }

  Scheduler& scheduler_;
  Context& self_;
};

}  // namespace

ThreadId nextTimed(Scheduler& scheduler) { return TimedTurn(scheduler).next(); }

void beginSharingClock() { port::lap({.thread = currentId(), .sharesClock = true}); }

}  // namespace mpisim::threads
