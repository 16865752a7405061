#include "mpi_shim/threads/scheduler.hpp"

#include <pthread.h>
#include <sys/single_threaded.h>

#include <algorithm>
#include <clocale>

#include "mpi_shim/core/lifecycle.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/threads/ending.hpp"
#include "mpi_shim/threads/helpers.hpp"
#include "mpi_shim/threads/mpi_waits.hpp"
#include "mpi_shim/threads/turns.hpp"
#include "simcore/ranks/metering.hpp"
#include "simcore/ranks/thread_stacks.hpp"

namespace mpisim::threads {
namespace {

bool isActive(Wait::For what) { return what != Wait::For::Team && what != Wait::For::Ever; }

// Puts a thread's part of the rank's state in place, or takes it out again.
void exchangeWithRank(Context& thread) {
  shim::RankState& mpi = shim::rankState();
  std::swap(thread.call, mpi.call);
  std::swap(thread.blockingRequests, mpi.blockingRequests);
  libc::Process& process = libc::process();
  thread.exitHandlers.swap(process.threadExitHandlers);
  thread.specifics.swap(process.threadSpecifics);
}

[[gnu::constructor]] void watchForks() {
  pthread_atfork(nullptr, nullptr, [] {
    if (Scheduler* threads = schedulerIfAny()) threads->abandonOthers();
  });
}

}  // namespace

Scheduler::Scheduler() : cores(port::coresOfRank()), threads_{new Context}, current_(threads_.front()) {}

Context* Scheduler::start(void* (*routine)(void*), void* argument, std::size_t stackSize, Address site) {
  const auto id = static_cast<ThreadId>(std::ranges::find(threads_, nullptr) - threads_.begin());
  if (id == kMostThreads || !this_rank::addThread(id, stackSize, port::worldSize(), runThread))
    return nullptr;
  // The C++ library counts references without atomic instructions until then.
  __libc_single_threaded = 0;
  if (this_rank::mpiState == nullptr) shim::createRankState();
  if (id == threads_.size()) threads_.emplace_back();

  Context& thread = *(threads_[id] = new Context);
  thread.id = id;
  thread.step.kind = Step::Kind::Meet;
  thread.startedAt = site;
  thread.routine = routine;
  thread.value = argument;
  thread.floatingPoint = machine::FloatingPointState::takeOut();
  thread.floatingPoint.putBack();
  thread.blockingRequests = {shim::reserveRequestId(), shim::reserveRequestId()};
  activate();
  if (!port::exploring()) {
    thread.workLeft = cost::kStartOfThread;
    noteHelper(id);
  }
  if (observer != nullptr) {
    for (const Range memory : {this_rank::stackOfThread(id), this_rank::localsOfThread(id)})
      observer->renewed(memory.begin, memory.end);
    observer->started(current_->id, id);
  }
  return &thread;
}

void Scheduler::runThread() {
  scheduler().beginTurn();
  Context& self = scheduler().current();
  std::exchange(self.floatingPoint, {}).putBack();
  uselocale(LC_GLOBAL_LOCALE);  // which sets up the thread's tables of characters
  finishThread(self.routine(self.value));
}

void Scheduler::end(void* result) {
  step({Step::Kind::Meet});
  if (active_ == 1) std::exit(0);
  current_->value = result;
  release(current_);
  wake(current_, kAll);
  block({Wait::For::Ever}, kForever);
  __builtin_trap();
}

void Scheduler::remove(Context& thread) {
  if (thread.id == kMainThread) return;
  forget(&thread);
  for (const RequestId id : thread.blockingRequests) shim::freeRequestId(id);
  this_rank::removeThread(thread.id);
  delete std::exchange(threads_[thread.id], nullptr);
}

void Scheduler::abandonOthers() {
  for (Context* thread : threads_) {
    if (thread == nullptr || thread == current_) continue;
    static_cast<Thread&>(*thread) = {.id = thread->id, .wait = {Wait::For::Ever}};
  }
  waiters_.clear();
  active_ = 1;
  this_rank::threads.sharing = nullptr;
}

void Scheduler::activate() {
  if (++active_ != 2 || port::isShared()) return;
  this_rank::threads.sharing = &portForThreads();
  port::exploring() ? metering.beginSlices() : beginSharingClock();
}

void Scheduler::step(const Step& step) {
  using enum Step::Kind;
  if (step.kind == Mpi || step.kind == Meet || step.kind == Share) {
    current_->spins = false;
    current_->lastSlice = 0;
  }
  current_->step = step;
  takeTurns();
}

bool Scheduler::block(const Wait& wait, Seconds limit) {
  Context& self = *current_;
  self.step = {Step::Kind::Blocked, wait.object, wait.caller};
  self.wait = wait;
  self.timeLeft = limit;
  if (!isActive(wait.what)) --active_;
  if (wait.object != nullptr)
    waiters_.insert(port::exploring() ? std::ranges::lower_bound(waiters_, self.id) : waiters_.end(),
                    self.id);
  takeTurns();
  return !std::exchange(self.timedOut, false);
}

void Scheduler::takeTurns() {
  // A thread that is not ready gets a turn to wait in the port for all of them.
  do {
    const ThreadId next = port::exploring() ? nextExplored(*this) : nextTimed(*this);
    if (next != current_->id) switchTo(*threads_[next]);
  } while (!current_->isReady());
  if (active_ == 1) this_rank::threads.sharing = nullptr;
}

void Scheduler::switchTo(Context& next) {
  if (observer != nullptr) observer->switching(current_->id, next.id);
  exchangeWithRank(*current_);
  exchangeWithRank(next);
  if (current_->hasEnded() && current_->detached) leaving_ = current_;
  current_ = &next;
  this_rank::scrub();
  this_rank::switchToThread(next.id);
  beginTurn();
}

void Scheduler::beginTurn() {
  if (leaving_ != nullptr) remove(*std::exchange(leaving_, nullptr));
  this_rank::scrub();
}

void Scheduler::removeFromWaiters(ThreadId id) {
  const auto found = std::ranges::find(waiters_, id);
  std::shift_left(found, waiters_.end(), 1);
  waiters_.back() = 0;  // what a vector has room for is hashed too
  waiters_.pop_back();
}

void Scheduler::wake(Context& thread) {
  if (thread.wait.object != nullptr) removeFromWaiters(thread.id);
  if (!isActive(thread.wait.what)) activate();
  if (!port::exploring()) {
    thread.workLeft += cost::ofWaking(thread.wait.what);
    if (thread.wait.what == Wait::For::Condition || thread.wait.what == Wait::For::Team)
      noteHelper(thread.id);
  }
  thread.wait = {};
  thread.timeLeft = kForever;
}

int Scheduler::wake(const void* object, int most) {
  const auto waits = [&](ThreadId id) { return threads_[id]->wait.object == object; };
  int woken = 0;
  if (port::exploring() && most != kAll) {
    for (; woken < most; ++woken) {
      std::vector<ThreadId> candidates;
      std::ranges::copy_if(waiters_, std::back_inserter(candidates), waits);
      if (candidates.empty()) break;
      wake(*threads_[pickWaiter(candidates)]);
    }
    return woken;
  }
  for (std::size_t next = 0; next < waiters_.size() && woken < most;) {
    if (waits(waiters_[next])) {
      wake(*threads_[waiters_[next]]);
      ++woken;
    } else {
      ++next;
    }
  }
  return woken;
}

void Scheduler::countDown(Seconds duration) {
  for (Context* thread : threads_) {
    if (thread == nullptr || thread->timeLeft == kForever) continue;
    thread->timeLeft -= duration;
    if (thread->timeLeft > 0) continue;
    wake(*thread);
    thread->timedOut = true;
  }
}

std::vector<Address> Scheduler::stackOf(ThreadId id) const {
  return id == current_->id ? this_rank::backtrace() : this_rank::backtraceOfThread(id);
}

const shim::Call* Scheduler::callOf(ThreadId id) const {
  if (id != current_->id) return threads_[id]->call;
  return this_rank::mpiState != nullptr ? shim::rankState().call : nullptr;
}

bool block(const Wait& wait, Seconds limit) {
  if (hasCompany()) return scheduler().block(wait, limit);
  if (!runningAsRank) abandonJob("a library that waits for a thread before main begins is not supported");
  if (limit == kForever && scheduler().all().size() > 1) return scheduler().block(wait, limit);
  if (limit == kForever) this_rank::crash(CrashCause::SelfLock, SIGKILL);
  port::sleep(limit);
  return false;
}

}  // namespace mpisim::threads
