#include "simcore/explore/rank_mover.hpp"

#include "simcore/diagnosis/misuse.hpp"
#include "simcore/diagnosis/race.hpp"

namespace mpisim {
namespace {

// Beyond this many steps after a choice, a rank is unlikely to come by the same states again.
constexpr std::uint32_t kStepsWorthSaving = 24;
constexpr std::uint32_t kFirstLandmark = 8;
constexpr std::uint64_t kEffortBetweenLooks = 200;

}  // namespace

bool RankMover::settle() {
  bool stopped = false;
  while (const std::optional<RankId> rank = scheduler_.dequeue()) {
    if (stopped || now_.halted) continue;
    if (tryToAdvance(*rank)) scheduler_.enqueue(*rank);
    if (context_.runner.effort() >= nextLook_) {
      stopped = context_.shouldStop();
      nextLook_ = stopped ? 0 : context_.runner.effort() + kEffortBetweenLooks;
    }
    stopped = stopped || context_.refusal;
  }
  return !stopped;
}

bool RankMover::tryToAdvance(RankId rank) {
  Prompt prompt;
  if (!now_.ranks[rank].at) {
    advance(rank, prompt);
    return true;
  }
  const Block& block = now_.ranks[rank].block();
  Ref<Blob> fileReply;
  if (block.takesServiceMessages() && rules_.hasServiceMessage(rank)) {
    RequestId oldest = kNone;
    now_.world.forEachRequest(rank, [&](RequestId id, const RequestRecord& request) {
      if (oldest == kNone && request.is.complete && request.role == ReceiveRole::Service) oldest = id;
    });
    rules_.collectServiceMessage({rank, oldest}, answer_);
    prompt.reply = {Reply::Interruption::Service, answer_.completions()};
    scheduler_.collected.add(1);
  } else if (block.kind == Block::Kind::Files) {
    fileReply = files_.serve(rank);
    if (!fileReply) return false;
    if (context_.settings.onFileRequest) context_.settings.onFileRequest(rank, block.data->bytes());
    prompt.reply.data = bytesOf(fileReply);
    scheduler_.collected.add(fileReply->fingerprint());
  } else if (now_.ranks[rank].chosenThread != kNone) {
    toldThread_ = std::exchange(now_.ranks.edit(rank).chosenThread, kNone);
    prompt.reply.data = std::as_bytes(std::span(&toldThread_, 1));
    scheduler_.collected.add(toldThread_).add(kNone);
    rules_.trace(TraceKind::Resume, rank, block.origin);
  } else if (block.isFinal() || !(rules_.waitIsOver(rank) || wakesThread(rank))) {
    return false;
  } else if (block.kind != Block::Kind::Cancel) {
    rules_.collect(rank, answer_);
    prompt.reply.completions = answer_.completions();
  }
  prompt.content = scheduler_.collected.take();
  prompt.parts = scheduler_.collectedParts;
  advance(rank, prompt);
  return true;
}

bool RankMover::wakesThread(RankId rank) {
  const Block& block = now_.ranks[rank].block();
  if (now_.world.waiting(rank).pick != kUndecided) return false;
  for (std::size_t position = 0; position < block.threads.size(); ++position) {
    const ThreadOption& option = block.threads[position];
    if (option.when != ThreadOption::When::Completed || !now_.world.isComplete(rank, option.request))
      continue;
    rules_.pick(rank, static_cast<int>(position));
    return true;
  }
  return false;
}

void RankMover::advance(RankId rank, Prompt& prompt) {
  RankPosition& position = now_.ranks.edit(rank);
  const std::uint32_t steps = ++position.stepsSinceChoice;
  const bool keep = context_.settings.savesSteps && steps <= kStepsWorthSaving;
  context_.runner.seal(prompt, now_.causality.pastOf(rank).time);
  const Ref<Step> step = context_.runner.advance(rank, position.at.get(), prompt, keep);
  scheduler_.collectedParts.clear();
  // Where states that differ in dead values can be seen to have become one.
  if (step->node != 0 && steps >= kFirstLandmark && std::has_single_bit(steps))
    context_.runner.save(rank, *step);
  answer_.begin(0);
  apply(rank, step);
  if (!prompt.isServiceMessage() || step->block->isFinal()) arriveAtBlock(rank);
}

void RankMover::apply(RankId rank, const Ref<Step>& step) {
  RankPosition& position = now_.ranks.edit(rank);
  position.at = step;
  position.polls = nullptr;
  position.gaveUpAfter = 0;
  if (step->readsClock) context_.traits.readsClock = true;
  if (step->reachedThreadBound) context_.traits.reachedThreadBound = true;
  context_.traits.variationsUsed |= step->variationsUsed;
  for (const Action& action : step->actions) {
    if (!now_.halted) std::visit([&](const auto& each) { perform(rank, each); }, action);
  }
}

void RankMover::beginWait(RankId rank) {
  RankPosition& position = now_.ranks.edit(rank);
  const Block& block = *(position.waitsIn = position.at->block);
  rules_.beginWait(rank, {block.mode, block.poll, block.origin, block.requests});
}

void RankMover::arriveAtBlock(RankId rank) {
  beginWait(rank);
  RankPosition& position = now_.ranks.edit(rank);
  const Block& block = position.block();
  position.turn = 0;
  if (now_.halted || block.mode == WaitFor::Finished) return;
  if (block.kind == Block::Kind::Files) return files_.arrive(rank);
  if (block.isFinal()) return end(rank);
  position.operation = now_.world.nextOperation(rank);
  if (block.kind == Block::Kind::Cancel) return arriveAtCancel(rank, block.requests.front());
  rules_.trace(TraceKind::Block, rank, block.origin);
  if (block.kind == Block::Kind::Probe && !block.poll) scheduler_.postProbe(rank, block.probe(), kUndecided);
}

void RankMover::end(RankId rank) {
  const Ref<Block>& block = now_.ranks[rank].at->block;
  ++now_.ended;
  now_.anyDead = now_.anyDead || block->kind != Block::Kind::Ended;
  if (now_.status == 0) now_.status = block->status;
  if (block->kind == Block::Kind::Refused) context_.refusal = block;
  rules_.trace(TraceKind::Exit, rank);
  for (int stream = 1; stream <= 2 && block->kind == Block::Kind::Ended; ++stream)
    compareOutput(rank, stream, {}, true);
}

// The rank stays in its cancel until the request is complete, one way or the other.
void RankMover::arriveAtCancel(RankId rank, RequestId id) {
  RequestRecord& request = now_.world.editRequest(rank, id);
  const bool isSend = request.kind == RequestKind::Send;
  if (isSend || request.receives()) context_.traits.cancelledSites.insert(request.origin.site);
  if (!now_.world.isUnmatched(rank, id) ||
      (isSend ? now_.world.message(request.message).hold == Hold::UntilCancelled
              : request.promise == kCancelWins)) {
    rules_.cancel(rank, id);
    return;
  }
  if (!isSend) return;
  request.is.complete = false;
  // Leaving it unheld meant that it would be probed or received before it came to this.
  if (now_.notesOn(rank, id).cancellable && request.promise == kUndecided) {
    request.promise = kMatchWins;
    scheduler_.promise(rank, id);
  }
}

void RankMover::perform(RankId rank, const action::Sends& sending) {
  rules_.send(rank, sending.operation, true, [&](Payload& payload) { payload = sending.data; });
}

void RankMover::perform(RankId rank, const action::Enters& entering) {
  const Collective* other = rules_.enter(rank, entering.operation, entering.data, {entering.needed});
  if (other == nullptr) return;
  scheduler_.note(rank, new SharedFinding(collectiveMismatch(*other, entering.operation)));
  now_.halted = true;
  now_.status = 1;
}

void RankMover::perform(RankId rank, const action::Completes& completing) {
  now_.world.addCompleted(rank, completing.request, completing.origin);
  now_.editNotesOn(rank, completing.request) = {};
}

void RankMover::perform(RankId rank, const action::Releases& releasing) {
  scheduler_.noteEndOf({rank, releasing.request});
  rules_.release(rank, releasing.request);
}

void RankMover::perform(RankId rank, const action::Lingers& lingering) {
  context_.traits.lingers = true;
  now_.causality.pass(rank, lingering.duration);
}

void RankMover::perform(RankId rank, const action::Accesses& accessing) {
  context_.traits.accessesResources = true;
  now_.accesses.add(rank, accessing.accesses, [&](const RankAccess& earlier, const RankAccess& later) {
    scheduler_.note(rank, new SharedFinding(raceBetween(earlier, later)));
  });
}

void RankMover::perform(RankId rank, const Ordering& ordering) { now_.accesses.order(rank, ordering); }

void RankMover::perform(RankId rank, const action::Writes& writing) {
  if (rules_.tracer)
    rules_.tracer.wrote(scheduler_.timeOf(rank), rank, writing.stream, writing.text, writing.site);
  if (context_.settings.print) context_.settings.print(rank, writing.stream, writing.text);
  if (context_.keepsOutput && writing.stream == 1)
    Printed::append(now_.ranks.edit(rank).output, writing.text);
  compareOutput(rank, writing.stream, writing.text, false);
}

void RankMover::compareOutput(RankId rank, int stream, std::string_view text, bool atEnd) {
  if (context_.settings.reference == nullptr) return;
  const std::string_view expected = (*context_.settings.reference)[rank][stream - 1];
  std::uint64_t& printed = now_.ranks.edit(rank).printed[stream - 1];
  if (printed > expected.size()) return;
  if (atEnd ? printed == expected.size() : expected.substr(printed, text.size()) == text) {
    printed += text.size();
    return;
  }
  scheduler_.note(outputDiffers(rank, expected, printed, text));
  printed = ~std::uint64_t{0};
}

}  // namespace mpisim
