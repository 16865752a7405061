#include "mpi_shim/threads/mpi_waits.hpp"

#include <algorithm>
#include <cstring>

#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/threads/ending.hpp"
#include "mpi_shim/threads/levels.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::threads {

// A wait for all is taken one request at a time, which spares `check`
// the orders in which they could complete.
std::span<const RequestId> nextRequestsOf(const Context& thread) {
  const Await& awaited = thread.mpiWait->awaited;
  if (awaited.mode != WaitFor::All) return awaited.requests;
  return awaited.requests.subspan(thread.mail.completions().size(), 1);
}

namespace {

// The service handler of one-sided communication expects a current call.
class CallOutsideMpi {
 public:
  explicit CallOutsideMpi(const Scheduler& scheduler) : call_(kLoop) {
    call_.record.site = scheduler.current().step.caller.site;
    call_.outer = shim::rankState().call;
    if (call_.outer == nullptr) shim::rankState().call = &call_;
  }
  ~CallOutsideMpi() { shim::rankState().call = call_.outer; }
  CallOutsideMpi(const CallOutsideMpi&) = delete;
  CallOutsideMpi& operator=(const CallOutsideMpi&) = delete;

  Origin origin() const { return call_.record.origin(); }

 private:
  static constexpr shim::CallInfo kLoop{"a loop", 0, ""};
  shim::Call call_;
};

ThreadId threadIn(const Reply& reply) {
  ThreadId thread = 0;
  std::memcpy(&thread, reply.data.data(), sizeof thread);
  return thread;
}

// The one wait of the rank.
class JointWait {
 public:
  explicit JointWait(Scheduler& scheduler)
      : scheduler_(scheduler), self_(scheduler.current()), call_(scheduler) {
    for (const Context* thread : scheduler.all()) {
      if (thread == nullptr || thread->mpiWait == nullptr) continue;
      if (first_ == nullptr || thread == &self_) first_ = thread;
      isOwn_ = isOwn_ && thread == &self_ && thread->mail.completions().empty();
      for (const RequestId id : nextRequestsOf(*thread)) requests_.push_back(id);
    }
  }

  Await question(bool poll) const {
    const Await& own = first_->mpiWait->awaited;
    if (isOwn_) return {own.mode, poll, own.origin, own.requests};
    return {requests_.size() == 1 ? WaitFor::All : WaitFor::Any, poll, own.origin, requests_};
  }

  Context* deliver(std::span<const Completion> completions) {
    if (completions.empty()) return nullptr;
    return isOwn_ ? answer(self_, completions) : deliverOne(completions.front());
  }

  Context* deliverOne(const Completion& completion) {
    std::size_t position = completion.position;
    for (Context* thread : scheduler_.all()) {
      if (thread == nullptr || thread->mpiWait == nullptr) continue;
      if (position < nextRequestsOf(*thread).size()) return deliverTo(*thread, completion, position);
      position -= nextRequestsOf(*thread).size();
    }
    return nullptr;
  }

 private:
  Context* deliverTo(Context& thread, const Completion& completion, std::size_t position) {
    const Await& awaited = thread.mpiWait->awaited;
    const std::size_t earlier = thread.mail.completions().size();
    const bool isOver = awaited.mode != WaitFor::All || earlier + 1 == awaited.requests.size();
    thread.mail.add(completion, earlier + position, !isOver);
    return isOver ? answer(thread, thread.mail.completions()) : nullptr;
  }

  Context* answer(Context& thread, std::span<const Completion> completions) {
    std::exchange(thread.mpiWait, nullptr)->answer = completions;
    scheduler_.wake(thread);
    return &thread;
  }

  Scheduler& scheduler_;
  Context& self_;
  CallOutsideMpi call_;
  const Context* first_ = nullptr;  // the current thread, if it waits
  std::vector<RequestId> requests_;
  bool isOwn_ = true;  // no other thread waits in MPI
};

Caller callerAt(const Origin& origin) { return {origin.call(), origin.site}; }

// Whether no other thread can do anything until the current one goes on.
bool holdsAllUp(const Scheduler& scheduler) {
  return std::ranges::all_of(scheduler.all(), [&](const Context* thread) {
    if (thread == nullptr || thread == &scheduler.current()) return true;
    return thread->wait.what != Wait::For::Nothing && thread->mpiWait == nullptr &&
           thread->timeLeft == kForever;
  });
}

class PortForThreads final : public port::Sharing {
  std::span<const Completion> wait(const Await& awaited) override {
    if (awaited.mode == WaitFor::Finished) return port::direct::wait(awaited);
    rejectSharedRequests(awaited.requests);
    if (awaited.poll) {
      const std::span<const Completion> completions = port::direct::wait(awaited);
      if (completions.empty()) step({Step::Kind::Missed, nullptr, callerAt(awaited.origin)});
      return completions;
    }
    Context& self = scheduler().current();
    refuseCancelInMpi(self);
    MpiWait pending{awaited};
    self.mail = {};
    self.mpiWait = &pending;
    block({.what = Wait::For::Mpi, .caller = callerAt(awaited.origin)});
    return pending.answer;
  }

  void sendAndWait(const Send& operation, Bytes data, bool lend) override {
    port::send(operation, data, lend);
    wait({.origin = operation.origin, .requests = {&operation.request, 1}});
  }

  const Completion& receiveAndWait(const Receive& operation) override {
    port::receive(operation);
    return wait({.origin = operation.origin, .requests = {&operation.request, 1}}).front();
  }

  // The engine has room for one probe of a rank, so a thread that must not hold the others up polls.
  const Completion* probe(const Probe& probe) override {
    for (;;) {
      refuseCancelInMpi(scheduler().current());
      const bool polls = probe.poll || (hasCompany() && !holdsAllUp(scheduler()));
      const Completion* found = port::direct::probe({probe.pattern, polls, probe.take, !probe.poll});
      if (found != nullptr) return found;
      step({Step::Kind::Missed, nullptr, callerAt(probe.pattern.origin)});
      if (probe.poll) return nullptr;
    }
  }

  void sleep(Seconds duration) override {
    step({Step::Kind::Meet});
    heedCancel();
    block({.what = Wait::For::Time, .caller = {"sleep"}}, std::max(duration, 1e-9));
    heedCancel();
  }

  void beforeReadingClock() override { step({Step::Kind::Clock}); }
};

}  // namespace

MpiNews awaitMpi(Scheduler& scheduler, const TimeLimit& limit) {
  JointWait wait(scheduler);
  const std::span<const Completion> completions = limit.duration == kForever
                                                      ? port::direct::wait(wait.question(false))
                                                      : port::waitAtMost(wait.question(false), limit);
  return {wait.deliver(completions), completions.empty()};
}

Context* pollMpi(Scheduler& scheduler) {
  JointWait wait(scheduler);
  return wait.deliver(port::direct::wait(wait.question(true)));
}

void idleOutsideMpi(Scheduler& scheduler) {
  const CallOutsideMpi call(scheduler);
  port::direct::wait({WaitFor::Any, true, call.origin()});
}

void standStill(Scheduler& scheduler) {
  for (;;) idleOutsideMpi(scheduler);
}

ThreadOption optionOf(ThreadId thread, const Caller& caller) {
  return {.thread = thread, .call = caller.name, .origin = {caller.site, 0}};
}

Context* chooseAmong(Scheduler& scheduler, std::span<const ThreadOption> ready) {
  std::vector<ThreadOption> options;
  for (const Context* thread : scheduler.all()) {
    if (thread == nullptr || thread->mpiWait == nullptr) continue;
    const Await& awaited = thread->mpiWait->awaited;
    ThreadOption option = optionOf(thread->id, thread->wait.caller);
    option.origin = awaited.origin;
    option.when = awaited.mode == WaitFor::All ? ThreadOption::When::Completed : ThreadOption::When::Reported;
    for (const RequestId request : nextRequestsOf(*thread)) options.emplace_back(option).request = request;
  }
  if (ready.empty() && options.front().thread == options.back().thread) return awaitMpi(scheduler).answered;
  options.insert(options.end(), ready.begin(), ready.end());
  JointWait wait(scheduler);
  const Reply& reply = port::chooseThread(options);
  return reply.completions.empty() ? scheduler.find(threadIn(reply))
                                   : wait.deliverOne(reply.completions.front());
}

ThreadId chooseWaiter(Scheduler& scheduler, std::span<const ThreadOption> options) {
  const CallOutsideMpi call(scheduler);
  return threadIn(port::chooseThread(options));
}

port::Sharing& portForThreads() {
  static constinit PortForThreads port;
  return port;
}

}  // namespace mpisim::threads
