#include "simcore/explore/execution.hpp"

#include "simcore/diagnosis/misuse.hpp"

namespace mpisim {
namespace {

constexpr std::uint64_t kMostChoicesInATurn = 256;

}  // namespace

Execution::Execution(SearchContext& context, const Surroundings& surroundings)
    : now(context.job.ranks, surroundings.combine),
      context_(context),
      host_(surroundings.host),
      scheduler_(now, context),
      files_(now, context, host_),
      mover_(now, context, scheduler_, files_),
      polling_(now, context, scheduler_, mover_),
      demand_(now, context, files_),
      options_(now, context, demand_, polling_, files_),
      pools_(now, context, scheduler_),
      fingerprint_(now, context) {
  for (RankId rank = 0; rank < context.job.ranks; ++rank) scheduler_.enqueue(rank);
}

Execution::Halt Execution::proceed() {
  while (mover_.settle()) {
    std::erase_if(now.promises, [&](const Promise& each) { return !demand_.outstanding(each); });
    if (now.broken) return Halt::Impossible;
    if (now.crowdedSite != 0 && now.promises.empty()) context_.traits.crowdedSites.insert(now.crowdedSite);
    if (now.halted) return now.promises.empty() ? Halt::Finished : Halt::Impossible;
    if (!now.promises.empty()) {
      const Need need = demand_.trace(Need::of(now.promises.front()));
      if (need.kind == Need::Kind::Impossible) return Halt::Impossible;
      choice_ = options_.firstChoiceFor(need.about);
      if (choice_.kind == ChoicePoint::Kind::File && !offerFiles(choice_.rank)) continue;
      if (need.kind == Need::Kind::Choose) return Halt::Choice;
      if (context_.settings.onBuffering)
        context_.settings.onBuffering(choice_.rank, now.world.request(choice_.rank, choice_.id));
      scheduler_.completeEarly({choice_.rank, choice_.id});
    } else if (now.ended == now.world.size()) {
      if (now.anyDead) return Halt::Finished;
      for (Finding& finding : leftovers(now.world)) scheduler_.note(std::move(finding));
      return Halt::Finished;
    } else if (const std::optional<RankId> rank = files_.nextTurn(false)) {
      if (offerFiles(*rank)) return Halt::Choice;
    } else if (const std::optional<ChoicePoint> point = options_.selectChoice()) {
      choice_ = *point;
      if (point->kind != ChoicePoint::Kind::Receive) return Halt::Choice;
      if (pools_.bufferSendsAround(point->rank, point->id)) continue;
      pools_.noteIfFull(point->rank, point->id);
      return Halt::Choice;
    } else if (const std::optional<RankId> patient = files_.nextTurn(true)) {
      if (offerFiles(*patient)) return Halt::Choice;
    } else if (!polling_.waitForPollers()) {
      choice_ = {};
      return Halt::Stuck;
    }
  }
  return Halt::Stopped;
}

bool Execution::offerFiles(RankId rank) {
  choice_ = {ChoicePoint::Kind::File, rank};
  if (files_.isChoice(rank)) return true;
  take({.point = choice_, .pick = kGoAhead});
  return false;
}

void Execution::take(const Option& option) {
  const auto [kind, rank, id] = option.point;
  if (kind == ChoicePoint::Kind::File) {
    files_.decide(rank, option.pick);
    return scheduler_.enqueue(rank);
  }
  now.fileQueue.patienceIsDue = now.fair || now.isLong();
  if (kind != ChoicePoint::Kind::Receive) context_.onlyWildcardsWereChosen = false;
  ++now.choices;
  now.fair = now.fair || (now.isLong() && !context_.settings.choosesFreely);
  now.choicesThisTurn = std::exchange(now.lastChooser, rank) == rank ? now.choicesThisTurn + 1 : 1;
  const bool passes =
      now.fair || isMiss(option.pick) || (now.isLong() && now.choicesThisTurn >= kMostChoicesInATurn);
  now.nextTurn = passes ? (rank + 1) % now.world.size() : rank;
  if (now.fair) {
    now.ranks.edit(rank).servedLast =
        kind == ChoicePoint::Kind::Receive && now.world.request(rank, id).role == ReceiveRole::Service;
  }
  if (kind == ChoicePoint::Kind::Block) return takeBlockOption(option);
  if (kind == ChoicePoint::Kind::Stuck) {
    for (const RequestRef& each : options_.bufferedBy(option)) scheduler_.completeEarly(each);
    return;
  }
  if (kind == ChoicePoint::Kind::Hold) {
    scheduler_.rules.setHold(now.world.request(rank, id).message,
                             option.pick == kCancelWins ? Hold::UntilCancelled : Hold::None);
  } else {
    scheduler_.rules.promise(rank, id, option.pick);
    pools_.verify(rank);
  }
  if (option.pick != kMatchWins) scheduler_.promise(rank, id);
  if (now.ranks[rank].cancels(id)) mover_.arriveAtCancel(rank, id);
}

void Execution::takeBlockOption(const Option& option) {
  const RankId rank = option.point.rank;
  scheduler_.enqueue(rank);
  if (isMiss(option.pick)) {
    const Options::Findable missed = options_.findableBy(rank);
    for (const RequestId id : missed.requests) ++now.editNotesOn(rank, id).timesMissed;
    for (const MessageId id : missed.messages) ++now.editMessageNotes(id).timesMissed;
    return polling_.leaveRun(rank, option.origin);
  }
  if (now.polling(rank)) {
    polling_.missPolls(rank, option.poll);
    now.world.editWaiting(rank).polling = false;
    now.ranks.edit(rank).polls = nullptr;
  }
  const Block& block = now.ranks[rank].block();
  if (!block.threads.empty()) {
    takeThreadOption(rank, option.position);
  } else if (block.kind == Block::Kind::Probe) {
    scheduler_.postProbe(rank, block.probe(), option.pick);
    scheduler_.promise(rank, kProbe);
  } else if (block.kind == Block::Kind::Cancel) {
    const RequestId id = block.requests.front();
    if (option.pick == kCancelWins && scheduler_.rules.cancel(rank, id)) return;
    now.world.editRequest(rank, id).promise = option.pick;
    if (option.pick >= 0) scheduler_.rules.promise(rank, id, option.pick);
    scheduler_.promise(rank, id);
  } else if (block.mode == WaitFor::All) {
    for (const RequestId id : block.requests) scheduler_.promise(rank, id);
  } else if (option.pick == kNoMore) {
    now.world.editWaiting(rank).closed = true;
  } else {
    scheduler_.rules.pick(rank, option.pick);
    scheduler_.promise(rank, block.requests[option.pick]);
    if (block.mode == WaitFor::Some) now.ranks.edit(rank).operation = now.world.nextOperation(rank);
  }
}

void Execution::takeThreadOption(RankId rank, std::uint32_t position) {
  const ThreadOption& option = now.ranks[rank].block().threads[position];
  now.ranks.edit(rank).nextThread = option.thread + 1;
  if (option.when == ThreadOption::When::Now) {
    now.ranks.edit(rank).chosenThread = option.thread;
  } else {
    scheduler_.rules.pick(rank, static_cast<int>(position));
    scheduler_.promise(rank, option.request);
  }
}

void Execution::mark(Mark& into) {
  now.mark(into.state);
  into.fingerprint = fingerprint_.mark();
  into.choice = choice_;
}

void Execution::rewind(const Mark& to) {
  now.rewind(to.state);
  fingerprint_.rewind(to.fingerprint);
  choice_ = to.choice;
}

RankStatus Execution::statusOf(RankId rank) const {
  const RankPosition& position = now.ranks[rank];
  if (!position.at) return {};
  if (position.block().isFinal()) return {.ended = true};
  if (position.block().kind == Block::Kind::Files) return files_.statusOf(rank);
  if (!now.polling(rank)) return statusOfWait(now.world.waiting(rank));
  RankStatus status{.origin = position.block().origin, .gaveUpAfter = position.gaveUpAfter};
  const auto add = [&](const Block& poll) {
    const Probe probe = poll.probe();
    status.addPoll(poll.requests, poll.kind == Block::Kind::Probe ? &probe : nullptr);
  };
  add(position.block());
  for (std::size_t i = 0; position.polls && i < position.polls->polls.size(); ++i)
    add(*position.polls->polls[i]);
  return status;
}

Scene Execution::scene() {
  return {now.world, host_, [this](RankId rank) { return statusOf(rank); },
          [this](RankId rank) { context_.runner.load(rank, now.ranks[rank].at.get()); },
          [this] { return scheduler_.wildcardMatches(); }};
}

}  // namespace mpisim
