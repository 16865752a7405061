#include "simcore/explore/executor.hpp"

#include <algorithm>
#include <bit>

#include "simcore/choice/script.hpp"
#include "simcore/diagnosis/deadlock.hpp"
#include "simcore/diagnosis/misuse.hpp"
#include "simcore/explore/causality.hpp"

namespace mpisim {
namespace {

// Beyond this many steps after a choice, a rank is unlikely to come by the same states again.
constexpr std::uint32_t kStepsWorthSaving = 24;
constexpr std::uint64_t kEffortBetweenLooks = 200;
constexpr int kMostRanksForCausality = 256;

}  // namespace

Executor::Executor(const Job& job, RankHost& host, Heartbeat& heartbeat, const FindingLog& known)
    : now(job.ranks),
      stepper(job, host, heartbeat),
      job_(job),
      host_(host),
      known_(known),
      queued_(job.ranks),
      listed_(job.ranks) {}

void Executor::restart() {
  now = Situation(job_.ranks);
  ticks_ = 0;
  movable_.clear();
  queued_.assign(job_.ranks, false);
  for (RankId rank = 0; rank < job_.ranks; ++rank) enqueue(rank);
}

Executor::Halt Executor::proceed() {
  while (settle()) {
    std::erase_if(now.promises, [&](const Promise& each) { return !outstanding(each); });
    if (now.broken) return Halt::Impossible;
    if (now.halted) return now.promises.empty() ? Halt::Finished : Halt::Impossible;
    if (!now.promises.empty()) {
      const Promise& oldest = now.promises.front();
      const Need need = trace({Need::Kind::Request, {.rank = oldest.rank, .id = oldest.id}});
      if (need.kind == Need::Kind::Impossible) return Halt::Impossible;
      choice_ = need.about;
      if (need.kind == Need::Kind::Choose) return Halt::Choice;
      if (settings.onBuffering)
        settings.onBuffering(need.about.rank, now.world.request(need.about.rank, need.about.id));
      completeEarly(need.about.rank, need.about.id);
    } else if (now.ended == job_.ranks) {
      if (now.anyDead) return Halt::Finished;
      for (Finding& finding : leftovers(now.world)) note(std::move(finding));
      return Halt::Finished;
    } else if (selectChoice()) {
      return Halt::Choice;
    } else if (!waitForPollers()) {
      choice_ = {};
      return Halt::Stuck;
    }
  }
  return Halt::Stopped;
}

void Executor::enqueue(RankId rank) {
  if (queued_[rank]) return;
  queued_[rank] = true;
  movable_.push_back(rank);
}

bool Executor::settle() {
  bool stopped = false;
  while (!movable_.empty()) {
    const RankId rank = movable_.front();
    movable_.pop_front();
    queued_[rank] = false;
    if (stopped || now.halted) continue;
    if (tryToAdvance(rank)) enqueue(rank);
    if (stepper.effort() >= nextLook_) {
      stopped = shouldStop();
      nextLook_ = stopped ? 0 : stepper.effort() + kEffortBetweenLooks;
    }
    stopped = stopped || refusal;
  }
  return !stopped;
}

bool Executor::canReturn(RankId rank) {
  RankPosition& position = now.ranks[rank];
  const Block& block = position.block();
  const auto complete = [&](RequestId id) { return now.world.request(rank, id).complete; };
  if (block.isFinal() || position.polling()) return false;
  if (block.kind == Block::Kind::Files) return true;
  if (block.kind == Block::Kind::Probe) return complete(kProbe);
  switch (block.mode) {
    case WaitFor::All:
      while (position.cursor < block.requests.size() && complete(block.requests[position.cursor]))
        ++position.cursor;
      return position.cursor == block.requests.size();
    case WaitFor::Any:
      return position.pick >= 0 && complete(block.requests[position.pick]);
    case WaitFor::Some:
      return position.closed;
    case WaitFor::Finished:
      break;
  }
  return true;
}

bool Executor::tryToAdvance(RankId rank) {
  RankPosition& position = now.ranks[rank];
  Prompt prompt;
  answer_.clear();
  if (!position.at) {
    advance(rank, prompt);
    return true;
  }
  const Block& block = position.block();
  if (position.serviceMessages > 0 && block.kind <= Block::Kind::Probe) {
    RequestId oldest = kNone;
    now.world.forEachRequest(rank, [&](RequestId id, const Request& request) {
      if (oldest == kNone && request.complete && request.role == ReceiveRole::Service) oldest = id;
    });
    --position.serviceMessages;
    prompt.isServiceMessage = true;
    prompt.fingerprint.add(1);
    collect(rank, oldest, 0, prompt);
    advance(rank, prompt);
    return true;
  }
  if (!canReturn(rank)) return false;

  if (block.kind == Block::Kind::Files) {
    const Ref<Blob> reply = now.files.apply(block.data->bytes());
    answer_.blobs.push_back(reply);
    prompt.reply = bytesOf(reply);
    prompt.fingerprint = Fingerprint::of(prompt.reply);
  } else if (block.kind == Block::Kind::Probe) {
    collect(rank, kProbe, 0, prompt);
  } else if (block.kind == Block::Kind::Wait && block.mode == WaitFor::Any) {
    collect(rank, block.requests[position.pick], position.pick, prompt);
  } else if (block.kind == Block::Kind::Wait) {
    for (std::uint32_t i = 0; i < block.requests.size(); ++i) {
      const Request& request = now.world.request(rank, block.requests[i]);
      if (block.mode == WaitFor::Some ? request.marked : request.complete)
        collect(rank, block.requests[i], i, prompt);
    }
  }
  if (settings.tracer && block.kind <= Block::Kind::Probe && block.mode != WaitFor::Finished) {
    settings.tracer.mark(TraceKind::Resume, tick(), now.world, rank, block.origin);
  }
  advance(rank, prompt);
  return true;
}

void Executor::collect(RankId rank, RequestId id, std::uint32_t position, Prompt& prompt) {
  const Request& request = now.world.request(rank, id);
  if (now.ranks[rank].at->after) prompt.fingerprint.add(now.world.completionFingerprint(request));
  prompt.fingerprint.add(static_cast<std::uint64_t>(id) << 32U | position);
  if (settings.tracer) settings.tracer.collected(tick(), now.world, rank, id);
  if (tracksCausality()) {
    Ref<Blob>& knowledge = now.ranks[rank].knowledge;
    const auto learn = [&](const Ref<Blob>& more) {
      knowledge = causality::joined(knowledge, more, job_.ranks, rank, now.world.operations(rank));
    };
    if (request.kind != RequestKind::Collective) {
      learn(request.knowledge);
    } else {
      request.gathering->forEachNeeded(request.member(), request.needs, request.listedMembers(),
                                       [&](int member) { learn(request.gathering->knowledge[member]); });
    }
  }
  now.world.collect(rank, id, position, answer_);
}

void Executor::advance(RankId rank, Prompt& prompt) {
  RankPosition& position = now.ranks[rank];
  prompt.completions = answer_.completions;
  const bool keep = settings.savesSteps && ++position.stepsSinceChoice <= kStepsWorthSaving;
  const Ref<Step> step = stepper.advance(rank, position.at.get(), position.clock, prompt, keep);
  answer_.clear();
  apply(rank, step);
  if (!prompt.isServiceMessage || step->block->isFinal()) arriveAtBlock(rank);
}

void Executor::apply(RankId rank, const Ref<Step>& step) {
  RankPosition& position = now.ranks[rank];
  position.at = step;
  position.clock = step->clockAfter(position.clock);
  position.streak = nullptr;
  position.gaveUpAfter = 0;
  lore.readsClock = lore.readsClock || step->readsClock;
  for (const Action& action : step->actions) {
    if (!now.halted) std::visit([&](const auto& each) { perform(rank, each); }, action);
  }
}

void Executor::arriveAtBlock(RankId rank) {
  RankPosition& position = now.ranks[rank];
  const Block& block = position.block();
  position.pick = kUndecided;
  position.answered = position.closed = false;
  position.cursor = position.turn = 0;
  if (now.halted || block.kind == Block::Kind::Files || block.mode == WaitFor::Finished) return;
  if (block.isFinal()) {
    ++now.ended;
    now.anyDead = now.anyDead || block.kind != Block::Kind::Ended;
    if (now.status == 0) now.status = block.status;
    if (block.kind == Block::Kind::Refused) refusal = position.at->block;
    if (settings.tracer) settings.tracer.mark(TraceKind::Exit, tick(), now.world, rank);
    for (int stream = 1; stream <= 2 && block.kind == Block::Kind::Ended; ++stream)
      compareOutput(rank, stream, {}, true);
    return;
  }
  position.operation = now.world.nextOperation(rank);
  if (block.kind == Block::Kind::Cancel) return arriveAtCancel(rank, block.requests.front());
  if (settings.tracer) settings.tracer.mark(TraceKind::Block, tick(), now.world, rank, block.origin);
  if (block.kind == Block::Kind::Probe && !block.poll) postProbe(rank, kUndecided);
}

// The rank stays in its cancel until the request is complete, one way or the other.
void Executor::arriveAtCancel(RankId rank, RequestId id) {
  Request& request = now.world.request(rank, id);
  const bool isSend = request.kind == RequestKind::Send;
  if (isSend || request.receives()) lore.cancelledSites.insert(request.origin.site);
  const bool unreceived = isSend && request.message != kNone;
  const bool held = unreceived ? now.world.message(request.message).hold == Hold::UntilCancelled
                               : request.unmatchedReceive() && request.promise == kCancelWins;
  if (held) return withdraw(rank, id);
  if (!unreceived) return;
  request.complete = false;
  // Leaving it unheld meant that it would be probed or received before it came to this.
  if (request.cancellable && request.promise == kUndecided) {
    request.promise = kMatchWins;
    promise(rank, id);
  }
}

void Executor::withdraw(RankId rank, RequestId id) {
  Request& request = now.world.request(rank, id);
  if (request.kind == RequestKind::Send) {
    now.world.withdrawMessage(std::exchange(request.message, kNone));
  } else {
    now.world.withdrawReceive(rank, id);
  }
  request.cancelled = true;
  complete(rank, request);
  handleMatches();
}

bool Executor::mayBeCancelled(RankId rank, const Request& request) const {
  if (settings.script == nullptr) return lore.cancelledSites.contains(request.origin.site);
  const Decision* decision = settings.script->find(rank, request.operation);
  return decision != nullptr && decision->key.kind == ChoiceKind::Cancel;
}

bool Executor::tracksCausality() const {
  return (lore.sendsReady || settings.script != nullptr) && job_.ranks <= kMostRanksForCausality;
}

void Executor::perform(RankId rank, const action::Sends& sending) {
  const Send& operation = sending.operation;
  if (rank == now.nextTurn && now.choices > 0 && !now.fair) now.nextTurn = (rank + 1) % job_.ranks;
  const MessageId id = now.world.send(rank, operation, bytesOf(sending.data), sending.data);
  Message& message = now.world.message(id);
  sends.add(operation.destination, message.envelope());
  if (settings.tracer) settings.tracer.sent(tick(), message);
  if (tracksCausality()) {
    message.knowledge =
        causality::joined(now.ranks[rank].knowledge, nullptr, job_.ranks, rank, message.operation);
  }
  if (operation.mode == SendMode::Ready) {
    const RequestId receive = now.world.posted(operation.destination).first(message.envelope());
    const bool unordered = receive != kNone && message.knowledge &&
                           causality::known(message.knowledge, operation.destination) <
                               now.world.request(operation.destination, receive).operation;
    if (receive == kNone || unordered) note(readySendTooEarly(message));
    lore.sendsReady = true;
  }
  if (message.hasRequest) {
    Request& request = now.world.request(rank, operation.request);
    request.knowledge = nullptr;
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
  if (tracksCausality()) {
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
  if (tracksCausality()) {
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

void Executor::saveRanks() {
  for (RankId rank = 0; rank < job_.ranks; ++rank) {
    RankPosition& position = now.ranks[rank];
    position.stepsSinceChoice = 0;
    if (!position.at->after) stepper.save(rank, *position.at);
  }
}

Fingerprint Executor::fingerprint() {
  saveRanks();
  Fingerprint print = now.world.fingerprint();
  for (const RankPosition& position : now.ranks) {
    if (settings.reference != nullptr) print.add(position.printed[0] ^ std::rotl(position.printed[1], 32));
    if (keepsOutput && position.output) print.add(position.output->fingerprint);
    if (position.block().isFinal()) {
      print.add(static_cast<int>(position.block().kind));
      continue;
    }
    print.add(position.at->after->fingerprint);
    print.add(position.pick * 4 + (position.answered ? 2 : 0) + (position.closed ? 1 : 0));
    if (lore.readsClock) print.add(std::bit_cast<std::uint64_t>(position.clock));
  }
  for (const Promise& each : now.promises) print.add(each.rank).add(each.id);
  for (const Ref<SharedFinding>& each : now.unreported) print.add(causeOf(each->finding));
  return print.add(now.files.fingerprint()).add(now.fair ? now.nextTurn : -1);
}

Scene Executor::scene() {
  const auto standingOf = [this](RankId rank) {
    const RankPosition& position = now.ranks[rank];
    if (!position.at) return Standing{};
    const Block& block = position.block();
    Standing standing{block.isFinal(), block.origin, block.mode};
    standing.polling = position.polling();
    standing.gaveUpAfter = position.gaveUpAfter;
    const auto add = [&](const Block& each) {
      for (const RequestId id : each.requests) {
        if (standing.polling) addOnce(standing.requests, id);
        if (!standing.polling) standing.requests.push_back(id);
      }
      if (each.kind != Block::Kind::Probe) return;
      const Envelope probe{each.pattern.context, each.pattern.source, each.pattern.tag};
      if (standing.polling) addOnce(standing.probes, probe);
      if (!standing.polling) standing.requests = {kProbe};
    };
    add(block);
    if (position.streak) {
      for (const Ref<Block>& each : position.streak->polls) add(*each);
    }
    return standing;
  };
  return {now.world, host_, standingOf, [this](RankId rank) { stepper.load(rank, now.ranks[rank].at.get()); },
          [this] { return std::span<const Taking>(takings_).first(now.takings); }};
}

}  // namespace mpisim
