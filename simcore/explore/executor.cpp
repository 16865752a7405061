#include "simcore/explore/executor.hpp"

#include <algorithm>
#include <bit>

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
  tracksCausality_ =
      (lore.needsCausality || settings.script != nullptr) && job_.ranks <= kMostRanksForCausality;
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
      const bool reported = block.mode == WaitFor::Finished ? knowsToBeComplete(rank, request)
                                                            : block.mode == WaitFor::All || request.marked;
      if (reported) collect(rank, block.requests[i], i, prompt);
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
  if (tracksCausality_) {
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

// A buffered message may stay in its buffer for as long as its sender has no sign of the receive.
bool Executor::knowsToBeComplete(RankId rank, const Request& request) {
  if (request.kind != RequestKind::Send || request.mode != SendMode::Buffered) return request.complete;
  lore.needsCausality = true;
  const RankId receiver = request.envelope.source;
  return request.complete && (!tracksCausality_ || receiver == rank ||
                              causality::known(now.ranks[rank].knowledge, receiver) >= request.sequence);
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
