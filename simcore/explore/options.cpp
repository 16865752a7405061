#include "simcore/explore/options.hpp"

#include <algorithm>

#include "simcore/rules/polls.hpp"

namespace mpisim {
namespace {

// How often, for each turn of the bound, something that is ready may be missed between other calls.
constexpr std::uint32_t kMissesPerTurn = 2;
constexpr std::size_t kMostBufferedApart = 6;

// Which choices are made first.
enum Urgency { kNoPoll, kPollThatCanSucceed, kPollThatCanMiss, kUrgencies };

}  // namespace

// Any choice with a ready option will do: it is made sooner or later in every execution from here.
// A rank keeps its turn until it sends. Ranks then go through their rounds one by one, so that few options
// are promises and few ranks are caught between two rounds.
std::optional<ChoicePoint> Options::selectChoice() {
  const int ranks = world_.size();
  const bool byRank = now_.fair || now_.isLong();
  for (int i = 0; i < ranks * kUrgencies; ++i) {
    const int turn = byRank ? i / kUrgencies : i % ranks;
    const RankId rank = (now_.nextTurn + turn) % ranks;
    // Others can ask for a rank's service without end, so its own polls come first every other turn.
    const int urgency = byRank ? (i + (now_.ranks[rank].servedLast ? 1 : 0)) % kUrgencies : i / ranks;
    const std::optional<ChoicePoint> point = selectFor(rank, urgency);
    if (point)
      return urgency == kNoPoll && context_.settings.choosesFreely && !now_.fair ? preferSettled(*point)
                                                                                 : point;
  }
  return std::nullopt;
}

// A choice whose options are all there needs no promise, which would lead through other ranks' choices.
ChoicePoint Options::preferSettled(const ChoicePoint& first) {
  const auto isSettled = [&](const ChoicePoint& point) {
    if (point.kind == ChoicePoint::Kind::Receive)
      return world_.unreceived(point.rank).size() >= world_.posted(point.rank).size();
    return point.kind == ChoicePoint::Kind::Block &&
           canSucceed(world_, point.rank, WaitFor::All, world_.waiting(point.rank).requests);
  };
  if (isSettled(first)) return first;
  for (int turn = 1; turn < world_.size(); ++turn) {
    const std::optional<ChoicePoint> other = selectFor((first.rank + turn) % world_.size(), kNoPoll);
    if (other && isSettled(*other)) return *other;
  }
  return first;
}

std::optional<ChoicePoint> Options::choiceOf(RankId rank) {
  std::optional<ChoicePoint> point;
  for (int urgency = 0; !point && urgency < kUrgencies; ++urgency) point = selectFor(rank, urgency);
  return point;
}

std::optional<ChoicePoint> Options::selectFor(RankId rank, int urgency) {
  const ChoicePoint own{ChoicePoint::Kind::Block, rank};
  const auto ownIf = [&](bool open) { return open ? std::optional(own) : std::nullopt; };
  if (urgency != kNoPoll) {
    if (!now_.polling(rank)) return std::nullopt;
    if (urgency == kPollThatCanMiss) return ownIf(polling_.runOf(rank).leaves);
    scratch_.clear();
    addPollHits(own, Wanted::Ready, scratch_);
    return ownIf(!scratch_.empty());
  }
  if (const auto open = openMatchOf(rank)) return open;
  const Block& block = now_.ranks[rank].block();
  if (block.kind == Block::Kind::Cancel) return ownIf(demand_.cancelIsOpen(rank));
  if (!block.readyThreads().empty()) return own;
  return ownIf(block.kind == Block::Kind::Wait && block.mode != WaitFor::All && !now_.polling(rank) &&
               canSucceed(world_, rank, block.mode, block.requests));
}

// A probe cannot miss a message that it has been shown, unless an earlier receive takes that.
ChoicePoint Options::firstChoiceFor(const ChoicePoint& point) const {
  if (point.kind != ChoicePoint::Kind::Block || !now_.polling(point.rank)) return point;
  bool shown = false;
  world_.unreceived(point.rank).forEach([&](const MatchQueue::Entry& entry) {
    shown = shown || world_.message(entry.item).shown;
  });
  return shown ? openMatchOf(point.rank).value_or(point) : point;
}

std::optional<ChoicePoint> Options::openMatchOf(RankId rank) const {
  std::optional<ChoicePoint> open;
  if (!world_.hasUndecided(rank) || world_.unreceived(rank).empty()) return open;
  world_.posted(rank).forEach([&](const MatchQueue::Entry& entry) {
    const RequestRecord& receive = world_.request(rank, entry.item);
    if (!open && receive.is.deferred && receive.promise == kUndecided &&
        demand_.hasReadySource(rank, entry.item, entry.envelope))
      open = {ChoicePoint::Kind::Receive, rank, entry.item};
  });
  if (open) return open;
  world_.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
    const Message& message = world_.message(entry.item);
    if (!open && message.hold == Hold::Undecided)
      open = {ChoicePoint::Kind::Hold, message.source, message.head.request};
  });
  return open;
}

void Options::add(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options) {
  const RankId rank = point.rank;
  if (point.kind == ChoicePoint::Kind::Block) return addBlockOptions(point, wanted, options);
  if (point.kind == ChoicePoint::Kind::File) return addFileOptions(point, wanted, options);
  if (point.id == kNone) {
    if (wanted == Wanted::Ready) return;
    return point.kind == ChoicePoint::Kind::Stuck ? addStuckOptions(options)
                                                  : addServiceOptions(point, options);
  }
  const RequestRecord& request = world_.request(rank, point.id);
  const bool cancellable = now_.notesOn(rank, point.id).cancellable || point.kind == ChoicePoint::Kind::Hold;
  Option option{point, {rank, request.operation, 0, cancellable ? ChoiceKind::Cancel : ChoiceKind::Source}};
  option.origin = request.origin;
  if (point.kind == ChoicePoint::Kind::Hold) option.key.turn = now_.messages[request.message].timesProbed;
  if (point.kind == ChoicePoint::Kind::Receive) {
    addSources(option, point.id, request.envelope, now_.notesOn(rank, point.id).senders, wanted, options);
  } else if (wanted == Wanted::Ready) {
    option.pick = kMatchWins;
    options.push_back(option);
  }
  if (!cancellable || wanted == Wanted::Ready) return;
  option.pick = kCancelWins;
  if (now_.ranks[rank].cancels(point.id) || demand_.canBeMet(Need::ofRank(rank), point))
    options.push_back(option);
}

void Options::addSources(Option option, RequestId id, const Envelope& pattern, const Group& senders,
                         Wanted wanted, std::vector<Option>& options) {
  const RankId rank = option.point.rank;
  const auto consider = [&](RankId source) {
    const bool ready = world_.available(rank, id, pattern, source) != kNone;
    if (ready != (wanted == Wanted::Ready)) return;
    const ReceiveRole role = id == kNone ? ReceiveRole::Plain : world_.request(rank, id).role;
    option.pick = source;
    if (ready || demand_.canBeMet(demand_.needOfSource(rank, pattern.from(source), role), option.point))
      options.push_back(option);
  };
  if (pattern.source != kAnySource) return consider(pattern.source);
  if (wanted == Wanted::Promised && demand_.trustsSendRecord()) {
    for (const RankId source : context_.sends.sendersTo(rank, pattern)) consider(source);
    return;
  }
  if (wanted == Wanted::Promised) {
    for (int member = 0; member < senders.size(); ++member) consider(senders.worldRank(member));
    return;
  }
  const MatchQueue& unreceived = world_.unreceived(rank);
  unreceived.forEach([&](const MatchQueue::Entry& entry) {
    if (listed_[entry.envelope.source] || !entry.envelope.matches(pattern)) return;
    listed_[entry.envelope.source] = true;
    consider(entry.envelope.source);
  });
  unreceived.forEach([&](const MatchQueue::Entry& entry) { listed_[entry.envelope.source] = false; });
}

void Options::addRequests(Option option, const Block& block, Wanted wanted,
                          std::vector<Option>& options) const {
  const RankId rank = option.point.rank;
  const auto complete = [&](RequestId id) { return world_.request(rank, id).is.complete; };
  const auto possible = [&](RequestId id) {
    return complete(id) || demand_.canBeMet(Need::ofRequest(rank, id), option.point);
  };
  const std::vector<RequestId>& requests = block.requests;
  if (block.mode == WaitFor::All) {
    const bool ready = std::all_of(requests.begin(), requests.end(), complete);
    if (wanted == Wanted::Ready ? ready : !ready && std::all_of(requests.begin(), requests.end(), possible)) {
      options.push_back(option);
    }
    return;
  }
  // A wait for some names its requests in ascending order, so that each set comes up once.
  const int last = world_.waiting(rank).pick;
  for (option.pick = std::max(last + 1, 0); option.pick < static_cast<int>(requests.size()); ++option.pick) {
    const RequestId id = requests[option.pick];
    if (wanted == Wanted::Ready ? complete(id) : !complete(id) && possible(id)) options.push_back(option);
    if (block.mode == WaitFor::Some && isSureToBeComplete(world_.request(rank, id))) return;
  }
  option.pick = kNoMore;
  if (last >= 0 && wanted == Wanted::Ready) options.push_back(option);
}

void Options::addBlockOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options) {
  const RankId rank = point.rank;
  const RankPosition& position = now_.ranks[rank];
  const Block& block = position.block();
  if (now_.polling(rank)) return addPollOptions(point, wanted, options);
  if (!block.threads.empty()) return addThreadOptions(point, wanted, options);
  Option option{point, {rank, position.operation, 0, ChoiceKind::Request}, 0, 0, block.origin};
  if (block.kind == Block::Kind::Wait) return addRequests(option, block, wanted, options);

  const RequestId id = block.requests.front();
  const RequestRecord& request = world_.request(rank, id);
  option.key.kind = ChoiceKind::Cancel;
  // A replay must know from the start that this receive may be cancelled.
  if (request.receives()) option.key.operation = request.operation;
  option.origin = request.origin;
  if (request.receives())
    addSources(option, id, request.envelope, now_.notesOn(rank, id).senders, wanted, options);
  option.pick = wanted == Wanted::Ready ? kCancelWins : kMatchWins;
  if (wanted == Wanted::Ready ||
      (!request.receives() && demand_.canBeMet(demand_.needOfMessage(request.message), point))) {
    options.push_back(option);
  }
}

void Options::addThreadOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options) {
  using When = ThreadOption::When;
  const RankId rank = point.rank;
  const RankPosition& place = now_.ranks[rank];
  const std::vector<ThreadOption>& threads = place.block().threads;
  const auto first = std::ssize(options);
  for (std::uint32_t position = 0; position < threads.size(); ++position) {
    const ThreadOption& each = threads[position];
    const bool ready = each.when == When::Now || world_.isComplete(rank, each.request);
    if (ready != (wanted == Wanted::Ready)) continue;
    if (!ready && !demand_.canBeMet(Need::ofRequest(rank, each.request), point)) continue;
    const bool reports = each.when == When::Reported;
    options.push_back({.point = point,
                       .key = {rank, place.operation, 0, reports ? ChoiceKind::Request : ChoiceKind::Thread},
                       .pick = static_cast<int>(reports ? position : each.thread),
                       .origin = each.origin,
                       .otherCall = each.call.data(),
                       .position = position});
  }
  std::sort(options.begin() + first, options.end(), [&](const Option& one, const Option& other) {
    return std::pair(threads[one.position].thread - place.nextThread, one.position) <
           std::pair(threads[other.position].thread - place.nextThread, other.position);
  });
}

void Options::addFileOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options) const {
  Option option = files_.optionToGo(point.rank);
  if (wanted == Wanted::Ready) return options.push_back(option);
  for (const RankId rival : files_.possibleRivals(point.rank)) {
    option.pick = rival;
    if (demand_.canBeMet(Need::ofRank(rival), point)) options.push_back(option);
  }
}

void Options::addServiceOptions(const ChoicePoint& point, std::vector<Option>& options) {
  const std::size_t first = options.size();
  std::vector<RequestId> services;
  world_.posted(point.rank).forEach([&](const MatchQueue::Entry& entry) {
    const RequestRecord& request = world_.request(point.rank, entry.item);
    if (request.role != ReceiveRole::Service || request.promise != kUndecided) return;
    const Option option{point, {point.rank, request.operation}, 0, 0, request.origin};
    for (const Wanted wanted : {Wanted::Ready, Wanted::Promised}) {
      addSources(option, entry.item, entry.envelope, now_.notesOn(point.rank, entry.item).senders, wanted,
                 options);
    }
    services.resize(options.size() - first, entry.item);
  });
  for (std::size_t i = 0; i < services.size(); ++i) {
    options[first + i].point = {ChoicePoint::Kind::Receive, point.rank, services[i]};
  }
}

std::vector<RequestRef> Options::bufferable() const {
  std::vector<RequestRef> found;
  for (RankId rank = 0; rank < world_.size(); ++rank) {
    const RankPosition& position = now_.ranks[rank];
    const std::size_t first = found.size();
    for (const Ref<Block>& block : position.polls ? position.polls->polls : std::vector{position.at->block}) {
      for (const RequestId id : block->requests) {
        if (world_.request(rank, id).is.complete) continue;
        const bool known = block->poll && std::any_of(found.begin() + first, found.end(),
                                                      [&](const RequestRef& each) { return each.id == id; });
        if (!known && demand_.needOfRequest(rank, id).kind == Need::Kind::Buffer) found.push_back({rank, id});
        if (block->mode == WaitFor::All) break;
      }
    }
  }
  return found;
}

// Among many, all that come from one line are buffered together.
void Options::addStuckOptions(std::vector<Option>& options) const {
  const std::vector<RequestRef> candidates = bufferable();
  std::set<Address> sites;
  for (const auto [rank, id] : candidates) {
    const RequestRecord& request = world_.request(rank, id);
    if (!sites.insert(request.origin.site).second && candidates.size() > kMostBufferedApart) continue;
    options.push_back({{ChoicePoint::Kind::Stuck, rank, id},
                       {rank, request.operation, 0, ChoiceKind::Buffer},
                       kBuffer,
                       0,
                       request.origin});
  }
}

std::vector<RequestRef> Options::bufferedBy(const Option& option) const {
  std::vector<RequestRef> candidates = bufferable();
  if (candidates.size() <= kMostBufferedApart) return {{option.point.rank, option.point.id}};
  std::erase_if(candidates, [&](const RequestRef& each) {
    return world_.request(each.rank, each.id).origin.site != option.origin.site;
  });
  return candidates;
}

void Options::addPollHits(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options) {
  const RankId rank = point.rank;
  const PollRun& run = polling_.runOf(rank);
  const RankPosition& position = now_.ranks[rank];
  const std::size_t before = options.size();
  for (std::uint32_t poll = 0; poll < run.polls.size(); ++poll) {
    const Block& block = *run.polls[poll];
    Option option{point,
                  {rank, position.operation, position.turn + run.missesBefore(poll), ChoiceKind::Request},
                  0,
                  poll,
                  block.origin};
    if (block.kind == Block::Kind::Wait) {
      addRequests(option, block, wanted, options);
    } else {
      option.key.kind = ChoiceKind::Source;
      addSources(option, kNone, envelopeOf(block.pattern), block.pattern.senders, wanted, options);
    }
    if (polling_.cannotMiss(rank, block)) return;
  }
  if (run.bounded && options.size() > before) context_.reachedPollBound = true;
}

Options::Findable Options::findableBy(RankId rank) {
  scratch_.clear();
  addPollHits({ChoicePoint::Kind::Block, rank}, Wanted::Ready, scratch_);
  Findable found;
  for (const Option& hit : scratch_) {
    const Block& block = *now_.ranks[rank].polls->polls[hit.poll];
    if (block.kind == Block::Kind::Wait) {
      found.requests.push_back(block.requests[hit.pick]);
    } else {
      found.messages.push_back(world_.unreceived(rank).first(envelopeOf(block.pattern).from(hit.pick)));
    }
  }
  for (std::vector<std::uint32_t>* list : {&found.requests, &found.messages}) {
    std::sort(list->begin(), list->end());
    list->erase(std::unique(list->begin(), list->end()), list->end());
  }
  return found;
}

bool Options::hasMissedEnough(RankId rank) {
  const std::uint32_t most = kMissesPerTurn * context_.settings.pollBound;
  const Findable found = findableBy(rank);
  return std::any_of(found.requests.begin(), found.requests.end(),
                     [&](RequestId id) { return now_.notesOn(rank, id).timesMissed >= most; }) ||
         std::any_of(found.messages.begin(), found.messages.end(),
                     [&](MessageId id) { return now_.messages[id].timesMissed >= most; });
}

void Options::addPollOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options) {
  const RankId rank = point.rank;
  addPollHits(point, wanted, options);
  const PollRun& run = polling_.runOf(rank);
  // Its service handler may change what the loop looks at.
  if (wanted == Wanted::Promised && !run.leaves && !now_.promises.empty()) addServiceOptions(point, options);
  if (wanted == Wanted::Promised || !run.leaves) return;
  if (std::any_of(run.polls.begin(), run.polls.end(),
                  [&](const Ref<Block>& poll) { return polling_.cannotMiss(rank, *poll); }))
    return;
  if (context_.settings.script == nullptr && hasMissedEnough(rank)) {
    context_.reachedPollBound = true;
    return;
  }
  const RankPosition& position = now_.ranks[rank];
  const Block& block = position.block();
  const ChoiceKind kind = block.kind == Block::Kind::Wait ? ChoiceKind::Request : ChoiceKind::Source;
  const bool once = run.misses.size() == 1 && run.misses.front()->misses == 0;
  options.push_back(
      {point, {rank, position.operation, position.turn, kind}, once ? kMiss : kKeepMissing, 0, block.origin});
}

}  // namespace mpisim
