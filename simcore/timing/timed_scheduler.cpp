#include "simcore/timing/timed_scheduler.hpp"

#include <fmt/core.h>

#include "simcore/diagnosis/misuse.hpp"

namespace mpisim {

void TimedScheduler::sent(MessageId id) {
  const Message& message = run_.world.message(id);
  const Send& head = message.head;
  const RankId rank = message.source;
  const std::uint64_t bytes = message.payload.size() + head.extraBytes;
  ++run_.outcome.summary.messages;
  run_.outcome.summary.bytes += bytes;
  ++inFlight_[rank];
  const Sending sending = run_.hardware->sending(rank, head.destination, bytes);
  spendOverhead(rank, sending.overhead);

  const bool rendezvous = awaitsReceive(head, message.payload.size());
  Seconds departure = timeOf(rank);
  bool buffered = !rendezvous;
  bool alone = !run_.timeline.othersCanRun && departure <= run_.timeline.deadline;
  if (run_.choices.seeded()) [[unlikely]] {
    departure += run_.choices.delay(rank, message.operation);
    alone = false;
    if (head.mode == SendMode::Standard && !run_.assumesBuffering &&
        run_.choices.synchronises(rank, message.operation))
      buffered = false;
  }
  if (message.hasRequest) run_.world.editRequest(rank, head.request).is.complete = buffered;
  transport_.dispatch(id, rank, head.destination, bytes, rendezvous, departure, sending.flight, alone,
                      run_.path.causeOf(rank));
}

void TimedScheduler::arrived(MessageId id, const Cause& cause) {
  const RankId destination = run_.world.message(id).head.destination;
  --inFlight_[run_.world.message(id).source];
  cause_ = &cause;
  rules.deliver(id);
  if (run_.idle.loopOf(destination) != nullptr) {
    endWaiting(destination);
    disturb(destination);
  }
  cause_ = nullptr;
}

void TimedScheduler::foreseeArrival(MessageId id, Foresight stage) const {
  const Message& message = run_.world.message(id);
  if (stage == Foresight::Far) return prefetchObject(message);
  foreseeProgress(message.head.destination, stage);
  if (stage == Foresight::Middle) {
    prefetchObject(inFlight_[message.source]);
    run_.world.prefetchEndpoint(message.source);
    __builtin_prefetch(message.payload.blob().get());
  } else if (message.hasRequest) {
    prefetchObject(run_.world.request(message.source, message.head.request));
  }
}

void TimedScheduler::foresee(std::uint64_t token, Foresight stage) const {
  stage == Foresight::Far ? prefetchObject(leaving_[token])
                          : foreseeProgress(leaving_[token].ticket.rank, stage);
}

void TimedScheduler::foreseeProgress(RankId rank, Foresight stage) const {
  if (stage == Foresight::Near) return run_.world.prefetchRequests(rank);
  run_.world.prefetchEndpoint(rank);
  run_.timeline.prefetch(rank);
  run_.path.prefetch(rank);
}

void TimedScheduler::posting(RankId rank, RequestId /*id*/, RequestRecord& request,
                             const Receive& operation) {
  request.postedAt = timeOf(rank);
  if (operation.source != kAnySource) return;
  if (const Decision* decision = decisionAt(rank, request.operation, operation.origin)) {
    request.is.deferred = true;
    request.promise = decision->pick;
  }
}

void TimedScheduler::matched(RequestRef which, MessageId id) {
  const World& world = run_.world;
  const RequestRecord& receive = world.request(which.rank, which.id);
  const Message& message = world.message(id);
  if (receive.envelope.source == kAnySource) noteWildcardMatch(which.rank, receive, message);
  const bool takes = receive.kind == RequestKind::Receive;
  if (takes && run_.audit.recording()) run_.audit.matched(message, which.rank, receive);
  const bool travels = takes && transport_.awaitsReceive(id);
  const bool senderWaits =
      which.id != kProbe && message.hasRequest && !world.isComplete(message.source, message.head.request);
  if (!travels) rules.complete(which);
  if (!travels && !senderWaits) return;
  std::optional<Cause> posting;
  if (cause_ == nullptr || receive.postedAt > run_.timeline.events.now())
    posting = run_.path.causeOf(which.rank, receive.postedAt);
  transport_.handOver(id, std::max(run_.timeline.events.now(), receive.postedAt),
                      {which.rank, travels ? which.id : kNone, receive.operation},
                      {message.source, senderWaits ? message.head.request : kNone, message.operation},
                      posting);
}

void TimedScheduler::beganToReceive(RequestRef claim, MessageId id) {
  const Message& message = run_.world.message(id);
  if (!message.hasRequest || run_.world.isComplete(message.source, message.head.request)) return;
  transport_.acknowledge(timeOf(claim.rank), {message.source, message.head.request, message.operation},
                         run_.path.causeOf(claim.rank));
}

void TimedScheduler::noteWildcardMatch(RankId rank, const RequestRecord& receive, const Message& message) {
  constexpr std::size_t kMostKept = 512;
  run_.choices.record(rank, receive.operation, ChoiceKind::Source, receive.origin, message.source);
  if (wildcardMatches_.size() == kMostKept) wildcardMatches_.clear();
  if (receive.kind == RequestKind::Receive) wildcardMatches_.emplace_back(message, receive);
}

void TimedScheduler::entered(RequestRef member, Gathering& /*gathering*/, const Collective& operation,
                             const CollectiveLists& lists) {
  const RequestRecord& request = run_.world.request(member.rank, member.id);
  if (run_.audit.recording()) run_.audit.entered(member.rank, request);
  collectives_.enter(operation, lists, timeOf(member.rank), run_.path.causeOf(member.rank).chain,
                     {this, leaving_.keep({{member.rank, member.id, request.operation}})});
}

void TimedScheduler::unblocked(RequestRef member, Gathering& /*gathering*/, RankId last) {
  const Ticket ticket{member.rank, member.id, run_.world.request(member.rank, member.id).operation};
  run_.timeline.events.schedule(timeOf(last), {this, leaving_.keep({ticket, run_.path.causeOf(last)})});
}

void TimedScheduler::fire(std::uint64_t token) {
  const auto [ticket, lastEntry] = leaving_.take(token);
  if (!isValid(ticket)) return;
  const RequestRecord& request = run_.world.request(ticket.rank, ticket.id);
  cause_ = lastEntry ? &*lastEntry : &collectives_.causeOfLeaving();
  rules.leave({ticket.rank, ticket.id}, *request.gathering,
              run_.choices.synchronises(ticket.rank, ticket.operation) ? Needs::Everyone : request.needs);
  cause_ = nullptr;
}

bool TimedScheduler::isValid(const Ticket& ticket) const {
  if (ticket.id == kNone) return false;
  const RequestRecord& request = run_.world.request(ticket.rank, ticket.id);
  return request.kind != RequestKind::Free && request.operation == ticket.operation;
}

void TimedScheduler::redeem(const Ticket& ticket, const Cause& cause) {
  cause_ = &cause;
  if (isValid(ticket)) rules.complete({ticket.rank, ticket.id});
  cause_ = nullptr;
}

// Something has reached the rank. If it had nothing to do until then, its time depends on that.
void TimedScheduler::endWaiting(RankId rank) {
  const PollingLoop* loop = run_.idle.loopOf(rank);
  const bool waited = run_.timeline.waitUntilNow(rank) || (loop != nullptr && loop->waitingIn);
  if (waited && cause_ != nullptr) run_.path.follow(rank, *cause_, run_.timeline.events.now(), timeOf(rank));
}

[[gnu::noinline]] void TimedScheduler::compactPath() {
  run_.path.compact([this](const MarkVisitor& visit) {
    transport_.visitMarks(visit);
    collectives_.visitMarks(visit);
    for (Leaving& leaving : leaving_.all()) {
      if (leaving.lastEntry) visit(leaving.lastEntry->chain);
    }
  });
}

void TimedScheduler::progressed(RequestRef which, const RequestRecord& request) {
  const RankId rank = which.rank;
  if (!run_.timeline.isOver(rank)) {
    endWaiting(rank);
    // A rank handles a message when it arrives, or else as soon as it has done what it ran ahead with.
    if (request.kind == RequestKind::Receive && request.message != kNone)
      spendOverhead(rank, transport_.receiveOverhead(request.message));
  }
  const bool interrupts = request.role == ReceiveRole::Service;
  if (interrupts) [[unlikely]]
    serviceMessages_.emplace(rank, which.id);
  if (run_.idle.loopOf(rank) != nullptr) return disturb(rank);
  if (run_.timeline.state(rank) != Timeline::State::Blocked) return;
  // A mark that stays from an earlier wait only wakes the rank to look again.
  const bool all = run_.world.waiting(rank).mode == WaitFor::All;
  if (interrupts || (all ? rules.waitIsOver(rank) : request.is.awaited)) run_.timeline.wake(rank);
}

[[gnu::noinline]] void TimedScheduler::disturb(RankId rank) {
  run_.idle.loopOf(rank)->sample.reset();
  if (run_.timeline.state(rank) == Timeline::State::Parked) run_.timeline.wake(rank);
}

[[gnu::noinline]] void TimedScheduler::readySendFailed(const Message& message) {
  run_.findings.add(readySendTooEarly(message));
}

[[gnu::noinline]] bool TimedScheduler::fits(const Decision& decision, const Origin& origin) {
  if (Script::fits(decision, origin.call()) && decision.pick >= 0) return true;
  run_.refuse(decision.key.rank,
              run_.choices.script().misfit(decision, fmt::format("now it calls {} there", origin.call())),
              origin);
  return false;
}

RequestId TimedScheduler::takeServiceMessage(RankId rank) {
  return serviceMessages_.extract(serviceMessages_.lower_bound(rank)).mapped();
}

void TimedScheduler::forgetServiceMessage(RankId rank, RequestId id) {
  const auto [first, end] = serviceMessages_.equal_range(rank);
  const auto found = std::find_if(first, end, [id](const auto& entry) { return entry.second == id; });
  if (found != end) serviceMessages_.erase(found);
}

}  // namespace mpisim
