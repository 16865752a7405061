// What a thread does between two synchronisations is seen by no other, unless they race. So each runs on
// until it is about to synchronise or call MPI, and is held back there. Once all are, the engine chooses one,
// or has a message come first. A thread that goes round a loop is *worn*, and runs only when no other can.
#include <dlfcn.h>

#include <algorithm>
#include <map>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/threads/mpi_waits.hpp"
#include "mpi_shim/threads/openmp/team.hpp"
#include "mpi_shim/threads/turns.hpp"
#include "simcore/protocol/port.hpp"
#include "support/text.hpp"

namespace mpisim::threads {
namespace {

using Hold = Thread::Hold;

// Once a thread has tried a lock, it matters how long others hold theirs.
struct TriedLocks {};

enum class Runtime : std::uint8_t { None, Compiled, Python };

[[gnu::noinline]] Runtime languageRuntimeAt(Address site) {
  const EngineScope engine;
  static auto& known = *new std::map<Address, Runtime>;
  const auto [entry, isNew] = known.try_emplace(site);
  Dl_info file{};
  if (!isNew || dladdr(reinterpret_cast<const void*>(site), &file) == 0) return entry->second;
  if (containsAny(file.dli_fname, {"libgfortran.so", "libstdc++.so", "libgcc_s.so"}))
    return entry->second = Runtime::Compiled;
  Dl_info python{};
  if (dladdr(dlsym(RTLD_DEFAULT, "Py_IsInitialized"), &python) != 0 && python.dli_fbase == file.dli_fbase)
    entry->second = Runtime::Python;
  return entry->second;
}

// Such as those around Fortran's units, or Python's global one, which guard nothing that the program can see.
bool isLockOfRuntime(const Caller& caller) {
  // Python makes these calls for that lock, or while it holds it.
  if (containsAny(caller.name, {"cond", "sem_trywait", "sem_post"}))
    return languageRuntimeAt(caller.site) == Runtime::Python;
  return containsAny(caller.name, {"mutex", "rwlock", "once"}) &&
         languageRuntimeAt(caller.site) != Runtime::None;
}

bool triesLock(const Step& step) {
  return step.kind == Step::Kind::Take && containsAny(step.caller.name, {"try", "_test_"}) &&
         !isLockOfRuntime(step.caller);
}

bool orderCanShow(const Step& step) {
  if (step.kind == Step::Kind::Mpi) return !isLocalCall(step.caller.name);
  const bool givesTriedLock = step.kind == Step::Kind::Give && shim::findRankLocal<TriedLocks>() != nullptr;
  return (step.kind == Step::Kind::Take || givesTriedLock) && !isLockOfRuntime(step.caller);
}

bool blocksInProbe(const Step& step) {
  const std::string_view call = step.caller.name;
  return step.kind == Step::Kind::Missed && (call.starts_with("MPI_Probe") || call.starts_with("MPI_Mprobe"));
}

class ExploredTurns {
 public:
  explicit ExploredTurns(Scheduler& scheduler) : scheduler_(scheduler), self_(scheduler.current()) {}

  ThreadId next() {
    if (!std::exchange(self_.isJudged, true)) judgeOwnStep();
    for (;;) {
      Context* thread = nextWithoutChoice();
      if (thread == nullptr && &asker() != &self_) return asker().id;
      if (thread == nullptr) thread = any(isHeld<Hold::Early>) != nullptr ? choose() : goOnWithWorn();
      if (thread == nullptr) continue;
      thread->isJudged = false;
      return thread->id;
    }
  }

 private:
  template <Hold kHold>
  static bool isHeld(const Context& thread) {
    return thread.hold == kHold;
  }
  static bool isInMpi(const Context& thread) { return thread.mpiWait != nullptr; }
  static bool hasTimer(const Context& thread) { return thread.timeLeft != kForever; }
  static bool mayMove(const Context& thread) {
    return thread.wait.what == Wait::For::Nothing || isInMpi(thread) || hasTimer(thread);
  }

  Context* any(auto fits, ThreadId first = 0) const {
    const std::span<Context* const> all = scheduler_.all();
    for (std::size_t offset = 0; offset < all.size(); ++offset) {
      Context* thread = all[(first + offset) % all.size()];
      if (thread != nullptr && fits(*thread)) return thread;
    }
    return nullptr;
  }
  Context* anyOther(auto fits, const Context& than) const {
    return any([&](const Context& each) { return &each != &than && fits(each); });
  }
  void changeHolds(Hold from, Hold to) const {
    for (Context* thread : scheduler_.all()) {
      if (thread != nullptr && thread->hold == from) thread->hold = to;
    }
  }

  void judgeOwnStep() {
    using enum Step::Kind;
    const Step& step = self_.step;
    if (std::exchange(self_.isCommunicating, false) && step.kind != Missed) self_.laps = {};
    if (step.kind != Slice) self_.laps.endLongTurn();
    if (triesLock(step)) shim::rankLocal<TriedLocks>();
    if (blocksInProbe(step)) {
      self_.isCommunicating = true;
      self_.hold = Hold::Probed;
    } else if (step.kind == Missed) {
      self_.laps.noteWaiting();
    } else if (step.kind == Yield) {
      if (self_.laps.waitsAgain(step.caller.site)) wear(Hold::Worn);
    } else if (step.kind == Slice) {
      if (self_.laps.takesLong()) self_.hold = Hold::Worn;
    } else if (step.kind == Blocked) {
      judgeWait();
    } else if (orderCanShow(step)) {
      self_.isCommunicating = step.kind == Mpi;
      holdBack();
    }
  }

  void judgeWait() {
    const Wait::For what = self_.wait.what;
    // It tries again once it is woken.
    if (what == Wait::For::Lock || what == Wait::For::Semaphore) self_.retries = true;
    if (what != Wait::For::Time && hasTimer(self_)) self_.laps.noteWaiting();
    if (what == Wait::For::Time && self_.laps.waitsAgain(0)) wear(Hold::Worn);
  }

  void holdBack() {
    if (anyOther(mayMove, self_) == nullptr) return;
    const Laps::Lap lap = self_.laps.arrive(self_.step.caller.site, isInTeam(self_) ? 1 : kThreadLapBound);
    if (lap == Laps::Lap::Early) {
      self_.hold = Hold::Early;
    } else {
      wear(lap == Laps::Lap::Worn ? Hold::Worn : Hold::None);
    }
  }

  void wear(Hold hold) {
    self_.hold = hold;
    if (anyOther(mayMove, self_) != nullptr) port::reachThreadBound();
  }

  // It would only find the lock taken.
  bool isBoundToWait(const Context& thread) const {
    const Step& step = thread.step;
    if (thread.hold != Hold::Early || step.kind == Step::Kind::Mpi || step.kind == Step::Kind::Give ||
        triesLock(step) || containsAny(step.caller.name, {"rdlock"}))
      return false;
    return anyOther(
               [&](const Context& other) {
                 return std::ranges::count(other.locks, step.object, &HeldLock::object) > 0;
               },
               thread) != nullptr;
  }

  Context* nextWithoutChoice() {
    for (Context* thread : scheduler_.all()) {
      if (thread != nullptr && thread->isReady() && std::exchange(thread->retries, false))
        thread->hold = thread->laps.isInLoop() ? Hold::Worn : Hold::Early;
    }
    // The threads of a team take its pieces of work in turn, or races between those would stay hidden.
    const bool passes = self_.step.kind == Step::Kind::Share || self_.step.kind == Step::Kind::Slice;
    if (Context* thread = any(std::mem_fn(&Thread::isReady), self_.id + (passes ? 1 : 0))) return thread;
    Context* thread = any([&](const Context& each) { return isBoundToWait(each); });
    if (thread == nullptr) thread = any(isHeld<Hold::Probing>);
    if (thread == nullptr) thread = wakeSleeper();
    if (thread == nullptr && passesWornThread()) port::reachThreadBound();
    if (thread == nullptr) thread = onlyOption();
    if (thread != nullptr) thread->hold = Hold::None;
    return thread;
  }

  bool passesWornThread() const {
    return any(isHeld<Hold::Early>) != nullptr &&
           (any(isHeld<Hold::Worn>) != nullptr || any(isHeld<Hold::Due>) != nullptr);
  }

  Context* firstTimer() const {
    Context* first = nullptr;
    for (Context* thread : scheduler_.all()) {
      if (thread != nullptr && thread->timeLeft < (first != nullptr ? first->timeLeft : kForever))
        first = thread;
    }
    return first;
  }

  // Sleeping puts nothing in order, as any other thread may be slower still.
  Context* wakeSleeper() {
    Context* sleeper =
        any([](const Context& each) { return each.wait.what == Wait::For::Time && each.hold == Hold::None; });
    if (sleeper == nullptr) return nullptr;
    const bool endsTimedWait =
        any([&](const Context& each) {
          return each.wait.what != Wait::For::Time && each.timeLeft <= sleeper->timeLeft;
        }) != nullptr;
    if (endsTimedWait) return nullptr;
    pass(sleeper->timeLeft);
    return sleeper;
  }

  void pass(Seconds duration) {
    port::direct::sleep(duration);
    scheduler_.countDown(duration);
  }

  Context* onlyOption() {
    Context* thread = any(isHeld<Hold::Early>);
    const auto isRival = [](const Context& each) {
      return each.hold == Hold::Early || each.hold == Hold::Probed || isInMpi(each);
    };
    if (thread == nullptr || anyOther(isRival, *thread) != nullptr) return nullptr;
    thread->laps.beginTurn();
    return thread;
  }

  // The rank waits on the stack of a thread that its state decides, or equal states would differ. It is also
  // the one that a report of a deadlock begins with, and so the one that a debugger shows.
  Context& asker() const {
    const auto holdsUp = [&](const Context& thread) {
      return thread.isActive() && any([&](const Context& each) {
                                    return each.wait.what == Wait::For::Lock && each.wait.holder == thread.id;
                                  }) != nullptr;
    };
    Context* thread = any(holdsUp);
    if (thread == nullptr) thread = any(isInMpi);
    if (thread == nullptr)
      thread = any([&](const Context& each) { return each.isActive() && each.wait.what != Wait::For::Join; });
    return thread != nullptr ? *thread : self_;
  }

  Context* choose() {
    std::vector<ThreadOption> ready;
    for (const Context* thread : scheduler_.all()) {
      if (thread != nullptr && thread->hold == Hold::Early)
        ready.push_back(optionOf(thread->id, thread->step.caller));
    }
    Context* thread = chooseAmong(scheduler_, ready);
    changeHolds(Hold::Probed, Hold::Probing);
    if (thread != nullptr && std::exchange(thread->hold, Hold::None) == Hold::Early) thread->laps.beginTurn();
    return thread;
  }

  // Each worn thread has a turn, and then the rank looks outside.
  Context* goOnWithWorn() {
    if (Context* thread = any([](const Context& each) { return each.hold == Hold::Due; })) {
      thread->hold = Hold::None;
      // It may only be waiting too, and the rank's state repeats soonest with short turns.
      const auto waits = [](const Context& each) {
        return isInMpi(each) || each.isCommunicating || (mayMove(each) && each.laps.isWaiting());
      };
      if (any(waits) == nullptr) thread->laps.beginTurn();
      return thread;
    }
    const auto isLooping = [](const Context& each) { return each.wait.what == Wait::For::Nothing; };
    const bool anyLoops = any(isLooping) != nullptr;
    const Context* timer = firstTimer();
    const bool anyInMpi = any(isInMpi) != nullptr;
    if (anyInMpi && !anyLoops && timer == nullptr) return chooseAmong(scheduler_, {});
    if (!anyLoops && timer == nullptr) standStill(scheduler_);
    if (timer != nullptr) passTimeOf(*timer, anyLoops || anyInMpi);
    for (Context* thread : scheduler_.all()) {
      if (thread != nullptr && thread->hold == Hold::Worn && isLooping(*thread)) thread->hold = Hold::Due;
    }
    changeHolds(Hold::Probed, Hold::Probing);
    if (anyInMpi) return pollMpi(scheduler_);
    const auto polls = [](const Context& each) { return each.isCommunicating; };
    const auto computes = [&](const Context& each) { return isLooping(each) && !each.laps.isWaiting(); };
    if (any(polls) == nullptr && any(computes) == nullptr && any(isHeld<Hold::Due>) != nullptr)
      idleOutsideMpi(scheduler_);
    return nullptr;
  }

  // While anything else may yet happen, a timed wait runs out as slowly as a loop that polls and sleeps.
  void passTimeOf(const Context& timer, bool slowly) {
    constexpr Seconds kLeastPassed = 1e-3;
    constexpr double kSharePassed = 1e-3;
    const Seconds left = timer.timeLeft;
    const bool sleeps = timer.wait.what == Wait::For::Time;
    pass(slowly && !sleeps ? std::min(left, std::max(left * kSharePassed, kLeastPassed)) : left);
  }

  Scheduler& scheduler_;
  Context& self_;
};

}  // namespace

// It lists only those that are made often.
bool isLocalCall(std::string_view call) {
  return call == "MPI_Wait" || call == "MPI_Waitall" ||
         containsAny(call, {"MPI_Comm_rank",    "MPI_Comm_size",      "MPI_Wti",
                            "MPI_Type_",        "MPI_Group_",         "MPI_Get_count",
                            "MPI_Get_elements", "MPI_Get_address",    "MPI_Get_processor_name",
                            "MPI_Query_thread", "MPI_Is_thread_main", "MPI_Cart_rank",
                            "MPI_Cart_coords",  "MPI_Cart_shift",     "MPI_Error_",
                            "MPI_Pack",         "MPI_Unpack",         "MPI_Aint_",
                            "MPI_Initialized",  "MPI_Finalized",      "mpisim_enter"});
}

bool isInTeam(const Context& thread) {
  return thread.member != nullptr && thread.member->team->activeLevel > 0;
}

ThreadId nextExplored(Scheduler& scheduler) { return ExploredTurns(scheduler).next(); }

ThreadId pickWaiter(std::span<const ThreadId> waiters) {
  if (waiters.size() == 1 || isLockOfRuntime(scheduler().find(waiters.front())->wait.caller))
    return waiters.front();
  if (scheduler().current().laps.isInLoop()) {
    port::reachThreadBound();
    return waiters.front();
  }
  std::vector<ThreadOption> options;
  for (const ThreadId id : waiters) options.push_back(optionOf(id, scheduler().find(id)->wait.caller));
  return chooseWaiter(scheduler(), options);
}

}  // namespace mpisim::threads
