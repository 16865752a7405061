// Applies what a rank did in a step to the situation.
#include "simcore/choice/script.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/explore/causality.hpp"
#include "simcore/explore/executor.hpp"

namespace mpisim {

bool Executor::mayBeCancelled(RankId rank, const Request& request) const {
  if (settings.script == nullptr) return lore.cancelledSites.contains(request.origin.site);
  const Decision* decision = settings.script->find(rank, request.operation);
  return decision != nullptr && decision->key.kind == ChoiceKind::Cancel;
}

void Executor::perform(RankId rank, const action::Sends& sending) {
  const Send& operation = sending.operation;
  if (rank == now.nextTurn && now.choices > 0 && !now.fair) now.nextTurn = (rank + 1) % job_.ranks;
  const MessageId id = now.world.send(rank, operation, bytesOf(sending.data), sending.data);
  Message& message = now.world.message(id);
  sends.add(operation.destination, message.envelope());
  if (settings.tracer) settings.tracer.sent(tick(), message);
  if (tracksCausality_) {
    message.knowledge =
        causality::joined(now.ranks[rank].knowledge, nullptr, job_.ranks, rank, message.operation);
  }
  if (operation.mode == SendMode::Ready) {
    const RequestId receive = now.world.posted(operation.destination).first(message.envelope());
    const bool unordered = receive != kNone && message.knowledge &&
                           causality::known(message.knowledge, operation.destination) <
                               now.world.request(operation.destination, receive).operation;
    if (receive == kNone || unordered) note(readySendTooEarly(message));
    lore.needsCausality = true;
  }
  if (message.hasRequest) {
    Request& request = now.world.request(rank, operation.request);
    request.knowledge = nullptr;
    request.sequence = 0;
    request.cancellable = mayBeCancelled(rank, request);
    if (request.cancellable) message.hold = Hold::Undecided;
  }
  now.world.deliver(id);
  handleMatches();
}

void Executor::perform(RankId rank, const Receive& operation) {
  Request& request = now.world.prepareReceive(rank, operation, RequestKind::Receive);
  request.cancellable = mayBeCancelled(rank, request);
  request.deferred = operation.source == kAnySource || request.cancellable;
  if (tracksCausality_) {
    request.knowledge =
        causality::joined(now.ranks[rank].knowledge, nullptr, job_.ranks, rank, request.operation);
  }
  if (settings.tracer) settings.tracer.posted(tick(), rank, operation.request, request);
  now.world.post(rank, operation.request);
  handleMatches();
}

void Executor::postProbe(RankId rank, int promise) {
  const Block& block = now.ranks[rank].block();
  Request& request =
      now.world.prepareReceive(rank, block.pattern, block.take ? RequestKind::Receive : RequestKind::Peek);
  request.deferred = block.pattern.source == kAnySource;
  request.promise = promise;
  request.knowledge = now.ranks[rank].knowledge;
  if (settings.tracer) settings.tracer.posted(tick(), rank, kProbe, request);
  now.world.post(rank, kProbe);
  handleMatches();
}

void Executor::handleMatches() {
  for (const auto [rank, id] : now.world.matches) {
    Request& receive = now.world.request(rank, id);
    Message& message = now.world.message(receive.message);
    if (receive.kind == RequestKind::Receive && message.hasRequest) {
      Request& send = now.world.request(message.source, message.head.request);
      message.hasRequest = false;
      send.message = kNone;
      send.sequence = receive.operation;
      if (send.mode == SendMode::Synchronous) send.knowledge = receive.knowledge;
      complete(message.source, send);
    }
    if (receive.kind == RequestKind::Peek && message.hasRequest) {
      // A message that has only been probed can still be cancelled.
      const Request& send = now.world.request(message.source, message.head.request);
      if (send.cancellable) now.world.setHold(receive.message, Hold::Undecided);
      ++message.timesProbed;
    }
    if (receive.kind == RequestKind::Receive && receive.envelope.source == kAnySource) {
      takings_.erase(takings_.begin() + now.takings++, takings_.end());
      takings_.emplace_back(message, receive);
    }
    receive.knowledge = message.knowledge;
    complete(rank, receive);
  }
  now.world.matches.clear();
}

void Executor::complete(RankId rank, Request& request) {
  request.complete = true;
  if (request.role == ReceiveRole::Service) ++now.ranks[rank].serviceMessages;
  enqueue(rank);
}

void Executor::completeEarly(RankId rank, RequestId id) {
  Request& request = now.world.request(rank, id);
  if (request.kind == RequestKind::Collective) request.gathering = now.world.openGathering(request);
  complete(rank, request);
}

void Executor::perform(RankId rank, const action::Enters& entering) {
  const Collective& operation = entering.operation;
  World::Entered entered = now.world.enter(rank, operation, entering.data, entering.needed);
  if (entered.mismatch) {
    note(std::move(*entered.mismatch));
    now.halted = true;
    now.status = 1;
    return;
  }
  const Request& own = now.world.request(rank, operation.request);
  if (settings.tracer) settings.tracer.posted(tick(), rank, operation.request, own, operation.bytes);
  Gathering& gathering = *entered.gathering;
  if (tracksCausality_) {
    gathering.knowledge.resize(operation.members.size());
    gathering.knowledge[operation.member] =
        causality::joined(now.ranks[rank].knowledge, nullptr, job_.ranks, rank, own.operation);
  }
  for (int member = 0; gathering.full() && member < operation.members.size(); ++member) {
    Request* request = now.world.requestOf(gathering, member);
    if (request == nullptr || request->complete) continue;
    request->gathering = entered.gathering;
    complete(operation.members.worldRank(member), *request);
  }
}

void Executor::perform(RankId rank, const action::Completes& completing) {
  now.world.addCompleted(rank, completing.request, completing.origin);
  now.world.request(rank, completing.request).knowledge = nullptr;
}

void Executor::perform(RankId rank, const action::Releases& releasing) {
  const Request& request = now.world.request(rank, releasing.request);
  if (settings.tracer) settings.tracer.collected(tick(), now.world, rank, releasing.request);
  if (request.complete && request.role == ReceiveRole::Service) --now.ranks[rank].serviceMessages;
  const MessageId sent = request.kind == RequestKind::Send ? request.message : kNone;
  if (sent != kNone && now.world.message(sent).hold != Hold::None) {
    // It can no longer be cancelled.
    now.broken = now.broken || now.world.message(sent).hold == Hold::UntilCancelled;
    now.world.setHold(sent, Hold::None);
    handleMatches();
  }
  now.world.release(rank, releasing.request);
  handleMatches();
}

void Executor::perform(RankId rank, const action::Writes& writing) {
  if (settings.tracer) settings.tracer.wrote(tick(), rank, writing.stream, writing.text);
  if (settings.print) settings.print(rank, writing.stream, writing.text);
  if (keepsOutput && writing.stream == 1) Printed::append(now.ranks[rank].output, writing.text);
  compareOutput(rank, writing.stream, writing.text, false);
}

void Executor::compareOutput(RankId rank, int stream, std::string_view text, bool atEnd) {
  if (settings.reference == nullptr) return;
  const std::string_view expected = (*settings.reference)[rank][stream - 1];
  std::uint64_t& printed = now.ranks[rank].printed[stream - 1];
  if (printed > expected.size()) return;
  if (atEnd ? printed == expected.size() : expected.substr(printed, text.size()) == text) {
    printed += text.size();
    return;
  }
  note(outputDiffers(rank, expected, printed, text));
  printed = ~std::uint64_t{0};
}

void Executor::perform(RankId rank, const Ref<SharedFinding>& finding) {
  if (settings.tracer && rank >= 0) settings.tracer.found(tick(), rank, finding->finding.code);
  if (settings.script != nullptr || known_.isNew(finding->finding)) now.unreported.push_back(finding);
}

void Executor::note(Finding finding) {
  perform(-1, Ref<SharedFinding>(new SharedFinding(std::move(finding))));
}

}  // namespace mpisim
