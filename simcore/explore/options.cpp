#include <algorithm>

#include "simcore/explore/executor.hpp"

namespace mpisim {
namespace {

constexpr std::uint64_t kChoicesBeforeFairness = 4096;
constexpr std::size_t kMostBufferedApart = 6;

// Which choices are made first.
enum Urgency { kNoPoll, kPollThatCanSucceed, kPollThatCanMiss, kUrgencies };

}  // namespace

// Any choice with a ready option will do: it is made sooner or later in every execution from here.
// A rank keeps its turn until it sends. Ranks then go through their rounds one by one, so that few options
// are promises and few ranks are caught between two rounds.
bool Executor::selectChoice() {
  const int ranks = job_.ranks;
  for (int i = 0; now.fair && i < ranks; ++i) {
    for (int urgency = 0; urgency < kUrgencies; ++urgency) {
      if (selectFor((now.nextTurn + i) % ranks, urgency)) return true;
    }
  }
  for (int urgency = 0; !now.fair && urgency < kUrgencies; ++urgency) {
    for (int i = 0; i < ranks; ++i) {
      if (selectFor((now.nextTurn + i) % ranks, urgency)) return true;
    }
  }
  return false;
}

bool Executor::selectFor(RankId rank, int urgency) {
  const RankPosition& position = now.ranks[rank];
  choice_ = {ChoicePoint::Kind::Block, rank};
  if (urgency != kNoPoll) {
    if (!position.polling()) return false;
    if (urgency == kPollThatCanMiss) return streakOf(rank).leaves;
    scratch_.clear();
    addPollHits(choice_, Wanted::Ready, scratch_);
    return !scratch_.empty();
  }
  if (now.world.hasUndecided(rank) && !now.world.unreceived(rank).empty()) {
    std::optional<ChoicePoint> open;
    now.world.posted(rank).forEach([&](const MatchQueue::Entry& entry) {
      if (!open && now.world.request(rank, entry.item).deferred &&
          hasReadySource(rank, entry.item, entry.envelope)) {
        open = {ChoicePoint::Kind::Receive, rank, entry.item};
      }
    });
    if (!open) {
      now.world.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
        const Message& message = now.world.message(entry.item);
        if (!open && message.hold == Hold::Undecided)
          open = {ChoicePoint::Kind::Hold, message.source, message.head.request};
      });
    }
    choice_ = open.value_or(choice_);
    if (open) return true;
  }
  const Block& block = position.block();
  if (block.kind == Block::Kind::Cancel) return cancelIsOpen(rank);
  if (block.kind != Block::Kind::Wait || block.mode == WaitFor::All || position.polling()) return false;
  return std::any_of(block.requests.begin(), block.requests.end(),
                     [&](RequestId id) { return now.world.request(rank, id).complete; });
}

bool Executor::cancelIsOpen(RankId rank) const {
  return now.world.request(rank, now.ranks[rank].block().requests.front()).promise == kUndecided;
}

bool Executor::hasReadySource(RankId rank, RequestId id, const Envelope& pattern) const {
  const MessageId oldest = now.world.unreceived(rank).first(pattern);
  if (oldest == kNone) return false;
  bool ready = now.world.available(rank, id, pattern, now.world.message(oldest).source) != kNone;
  if (ready || pattern.source != kAnySource) return ready;
  now.world.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) {
    ready = ready || (entry.envelope.matches(pattern) &&
                      now.world.available(rank, id, pattern, entry.envelope.source) != kNone);
  });
  return ready;
}

void Executor::addReadyOptions(const ChoicePoint& point, std::vector<Option>& options) {
  addOptions(point, Wanted::Ready, options);
}

void Executor::addPromises(const ChoicePoint& point, std::vector<Option>& options) {
  addOptions(point, Wanted::Promised, options);
}

void Executor::addOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options) {
  const RankId rank = point.rank;
  if (point.kind == ChoicePoint::Kind::Block) return addBlockOptions(point, wanted, options);
  if (point.id == kNone) {
    if (wanted == Wanted::Ready) return;
    return point.kind == ChoicePoint::Kind::Stuck ? addStuckOptions(options)
                                                  : addServiceOptions(point, options);
  }
  const Request& request = now.world.request(rank, point.id);
  const bool cancellable = request.cancellable || point.kind == ChoicePoint::Kind::Hold;
  Option option{point, {rank, request.operation, 0, cancellable ? ChoiceKind::Cancel : ChoiceKind::Source}};
  option.origin = request.origin;
  if (point.kind == ChoicePoint::Kind::Hold) option.key.turn = now.world.message(request.message).timesProbed;
  if (point.kind == ChoicePoint::Kind::Receive) {
    addSources(option, point.id, request.envelope, request.senders, wanted, options);
  } else if (wanted == Wanted::Ready) {
    option.pick = kMatchWins;
    options.push_back(option);
  }
  if (!cancellable || wanted == Wanted::Ready) return;
  const Block& block = now.ranks[rank].block();
  const bool beingCancelled = block.kind == Block::Kind::Cancel && block.requests.front() == point.id;
  option.pick = kCancelWins;
  if (beingCancelled || canBeKept({Need::Kind::Rank, {.rank = rank}}, point)) options.push_back(option);
}

void Executor::addSources(Option option, RequestId id, const Envelope& pattern, const Group& senders,
                          Wanted wanted, std::vector<Option>& options) {
  const RankId rank = option.point.rank;
  const auto consider = [&](RankId source) {
    const bool ready = now.world.available(rank, id, pattern, source) != kNone;
    if (ready != (wanted == Wanted::Ready)) return;
    const ReceiveRole role = id == kNone ? ReceiveRole::Plain : now.world.request(rank, id).role;
    option.pick = source;
    if (ready || canBeKept(needOfSource(rank, pattern.from(source), role), option.point))
      options.push_back(option);
  };
  if (pattern.source != kAnySource) return consider(pattern.source);
  if (wanted == Wanted::Promised) {
    for (int member = 0; member < senders.size(); ++member) consider(senders.worldRank(member));
    return;
  }
  const MatchQueue& unreceived = now.world.unreceived(rank);
  unreceived.forEach([&](const MatchQueue::Entry& entry) {
    if (listed_[entry.envelope.source] || !entry.envelope.matches(pattern)) return;
    listed_[entry.envelope.source] = true;
    consider(entry.envelope.source);
  });
  unreceived.forEach([&](const MatchQueue::Entry& entry) { listed_[entry.envelope.source] = false; });
}

void Executor::addRequests(Option option, const Block& block, Wanted wanted,
                           std::vector<Option>& options) const {
  const RankId rank = option.point.rank;
  const auto complete = [&](RequestId id) { return now.world.request(rank, id).complete; };
  const auto possible = [&](RequestId id) {
    return complete(id) || canBeKept({Need::Kind::Request, {.rank = rank, .id = id}}, option.point);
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
  const int last = now.ranks[rank].pick;
  for (option.pick = std::max(last + 1, 0); option.pick < static_cast<int>(requests.size()); ++option.pick) {
    const RequestId id = requests[option.pick];
    if (wanted == Wanted::Ready ? complete(id) : !complete(id) && possible(id)) options.push_back(option);
  }
  option.pick = kNoMore;
  if (last >= 0 && wanted == Wanted::Ready) options.push_back(option);
}

void Executor::addBlockOptions(const ChoicePoint& point, Wanted wanted, std::vector<Option>& options) {
  const RankId rank = point.rank;
  const RankPosition& position = now.ranks[rank];
  const Block& block = position.block();
  if (position.polling()) return addPollOptions(point, wanted, options);
  Option option{point, {rank, position.operation, 0, ChoiceKind::Request}, 0, 0, block.origin};
  if (block.kind == Block::Kind::Wait) return addRequests(option, block, wanted, options);

  const RequestId id = block.requests.front();
  const Request& request = now.world.request(rank, id);
  option.key.kind = ChoiceKind::Cancel;
  // A replay must know from the start that this receive may be cancelled.
  if (request.receives()) option.key.operation = request.operation;
  option.origin = request.origin;
  if (request.receives()) addSources(option, id, request.envelope, request.senders, wanted, options);
  option.pick = wanted == Wanted::Ready ? kCancelWins : kMatchWins;
  if (wanted == Wanted::Ready || (!request.receives() && canBeKept(needOfMessage(request.message), point))) {
    options.push_back(option);
  }
}

void Executor::addServiceOptions(const ChoicePoint& point, std::vector<Option>& options) {
  const std::size_t first = options.size();
  std::vector<RequestId> services;
  now.world.posted(point.rank).forEach([&](const MatchQueue::Entry& entry) {
    const Request& request = now.world.request(point.rank, entry.item);
    if (request.role != ReceiveRole::Service || request.promise != kUndecided) return;
    const Option option{point, {point.rank, request.operation}, 0, 0, request.origin};
    for (const Wanted wanted : {Wanted::Ready, Wanted::Promised}) {
      addSources(option, entry.item, entry.envelope, request.senders, wanted, options);
    }
    services.resize(options.size() - first, entry.item);
  });
  for (std::size_t i = 0; i < services.size(); ++i) {
    options[first + i].point = {ChoicePoint::Kind::Receive, point.rank, services[i]};
  }
}

std::vector<RequestRef> Executor::bufferable() const {
  std::vector<RequestRef> found;
  for (RankId rank = 0; rank < job_.ranks; ++rank) {
    const RankPosition& position = now.ranks[rank];
    const std::size_t first = found.size();
    for (const Ref<Block>& block :
         position.streak ? position.streak->polls : std::vector{position.at->block}) {
      for (const RequestId id : block->requests) {
        if (now.world.request(rank, id).complete) continue;
        const bool known = block->poll && std::any_of(found.begin() + first, found.end(),
                                                      [&](const RequestRef& each) { return each.id == id; });
        if (!known && needOfRequest(rank, id).kind == Need::Kind::Buffer) found.push_back({rank, id});
        if (block->mode == WaitFor::All) break;
      }
    }
  }
  return found;
}

// Among many, all that come from one line are buffered together.
void Executor::addStuckOptions(std::vector<Option>& options) const {
  const std::vector<RequestRef> candidates = bufferable();
  std::set<Address> sites;
  for (const auto [rank, id] : candidates) {
    const Request& request = now.world.request(rank, id);
    if (!sites.insert(request.origin.site).second && candidates.size() > kMostBufferedApart) continue;
    options.push_back({{ChoicePoint::Kind::Stuck, rank, id},
                       {rank, request.operation, 0, ChoiceKind::Buffer},
                       kBuffer,
                       0,
                       request.origin});
  }
}

void Executor::promise(RankId rank, RequestId id) {
  const Request& request = now.world.request(rank, id);
  if (!request.complete) now.promises.push_back({rank, id, request.operation});
}

void Executor::take(const Option& option) {
  const auto [kind, rank, id] = option.point;
  now.fair = now.fair || ++now.choices > kChoicesBeforeFairness;
  now.nextTurn = now.fair || isMiss(option.pick) ? (rank + 1) % job_.ranks : rank;
  if (kind == ChoicePoint::Kind::Block) return takeBlockOption(option);
  if (kind == ChoicePoint::Kind::Stuck) {
    const std::vector<RequestRef> candidates = bufferable();
    for (const RequestRef& each : candidates) {
      const bool sameLine = now.world.request(each.rank, each.id).origin.site == option.origin.site;
      if (candidates.size() > kMostBufferedApart ? sameLine : each.rank == rank && each.id == id) {
        completeEarly(each.rank, each.id);
      }
    }
    return;
  }
  if (kind == ChoicePoint::Kind::Hold) {
    now.world.setHold(now.world.request(rank, id).message,
                      option.pick == kCancelWins ? Hold::UntilCancelled : Hold::None);
  } else {
    now.world.promise(rank, id, option.pick);
  }
  handleMatches();
  if (option.pick != kMatchWins) promise(rank, id);
  const Block& block = now.ranks[rank].block();
  if (block.kind == Block::Kind::Cancel && block.requests.front() == id) arriveAtCancel(rank, id);
}

void Executor::takeBlockOption(const Option& option) {
  const RankId rank = option.point.rank;
  RankPosition& position = now.ranks[rank];
  enqueue(rank);
  if (isMiss(option.pick)) return leaveStreak(option);
  if (position.polling()) {
    missPolls(rank, option.poll);
    position.answered = true;
  }
  const Block& block = position.block();
  if (block.kind == Block::Kind::Probe) {
    postProbe(rank, option.pick);
    promise(rank, kProbe);
  } else if (block.kind == Block::Kind::Cancel) {
    const RequestId id = block.requests.front();
    if (option.pick == kCancelWins) return withdraw(rank, id);
    now.world.request(rank, id).promise = option.pick;
    if (option.pick >= 0) now.world.promise(rank, id, option.pick);
    handleMatches();
    promise(rank, id);
  } else if (block.mode == WaitFor::All) {
    for (const RequestId id : block.requests) promise(rank, id);
  } else if (option.pick == kNoMore) {
    position.closed = true;
  } else {
    position.pick = option.pick;
    promise(rank, block.requests[option.pick]);
    if (block.mode != WaitFor::Some) return;
    now.world.request(rank, block.requests[option.pick]).marked = true;
    position.operation = now.world.nextOperation(rank);
  }
}

}  // namespace mpisim
