#include "simcore/explore/knowledge_fingerprint.hpp"

#include <algorithm>
#include <bit>

#include "simcore/explore/state_fingerprint.hpp"

namespace mpisim {
namespace {

class KnowledgeFingerprint {
 public:
  KnowledgeFingerprint(const ExecutionState& state, const ProgramTraits& traits)
      : now_(state), world_(state.world), causality_(state.causality), traits_(traits) {}

  Fingerprint compute() {
    for (RankId rank = 0; rank < world_.size(); ++rank) {
      world_.forEachRequest(rank, [&](RequestId id, const RequestRecord& request) {
        if (const Fact fact = factAbout({rank, id}, request); fact.number > 0) live_.push_back(keyOf(fact));
      });
      if (const Fact over = now_.ranks[rank].pool.over; over.number > 0) live_.push_back(keyOf(over));
    }
    std::vector<const AccessLog::Progress*> logged;
    for (const AccessLog* log : {&now_.accesses, &now_.fileAccesses}) {
      log->forEachAccess([&](const RankAccess& each, const AccessLog::Progress& progress) {
        words_.add(each.rank)
            .add(Fingerprint::of(std::as_bytes(std::span(&each.access, 1))))
            .add(progress.value);
        logged.push_back(&progress);
        for (const Fact& end : progress.ends) live_.push_back(keyOf(end));
      });
    }
    std::sort(live_.begin(), live_.end());
    isLatestKnown_.resize(live_.size() + 1);
    for (const AccessLog::Progress* progress : logged) {
      words_.add(progress->lasts, static_cast<int>(progress->ends.size()));
      for (const Fact& end : progress->ends) mention(positionOf(end));
      add(progress->before, 0);
    }
    now_.accesses.forEachPublished([&](std::uint64_t resource, std::uint64_t key, const Past& past) {
      words_.add(resource).add(key);
      add(past, 0);
    });
    for (RankId rank = 0; rank < world_.size(); ++rank) addRank(rank);
    for (const auto& entry : world_.openGatherings()) {
      ++holders_;
      for (std::size_t member = 0; member < entry.second->members.size(); ++member)
        addMember(*entry.second, member, 0);
    }
    addMentions();
    return words_.take();
  }

 private:
  static std::uint64_t keyOf(const Fact& fact) {
    return static_cast<std::uint64_t>(fact.rank) << 32U | fact.number;
  }

  Fact factAbout(RequestRef which, const RequestRecord& request) const {
    if (request.kind == RequestKind::Send) return now_.notesOn(which.rank, which.id).received;
    const bool awaitsReadySend =
        traits_.makesReadySends && request.unmatchedReceive() && request.role == ReceiveRole::Plain;
    return awaitsReadySend ? causality_.pastOf(which).ownFact() : Fact{};
  }

  // The position of the latest live fact of the same rank that comes no later, from 1; or 0.
  std::uint64_t positionOf(const Fact& fact) const {
    const auto after = std::upper_bound(live_.begin(), live_.end(), keyOf(fact));
    return after != live_.begin() && after[-1] >> 32U == keyOf(fact) >> 32U ? after - live_.begin() : 0;
  }

  void mention(std::uint64_t position) { mentions_.emplace_back(holders_, position); }

  // Facts that all the same holders know count as one, so that their order does not tell states apart.
  void addMentions() {
    positions_.assign(live_.size() + 1, 0);
    for (std::size_t i = 0; i < live_.size(); ++i) {
      const bool differs = i == 0 || isLatestKnown_[i] || live_[i] >> 32U != live_[i - 1] >> 32U;
      positions_[i + 1] = positions_[i] + (differs ? 1 : 0);
    }
    for (const auto& [holder, position] : mentions_) words_.add(holder << 32U | positions_[position]);
  }

  // Adds nothing for a past that holds nothing of interest, as before causality was active.
  void add(const Past& past, Seconds timeAtOwner) {
    ++holders_;
    if (traits_.readsClock && past.time > timeAtOwner)
      words_.add(holders_).add(std::bit_cast<std::uint64_t>(past.time));
    if (live_.empty()) return;
    positions_.clear();
    past.forEachLatest([&](const Fact& fact) {
      if (const std::uint64_t position = positionOf(fact)) positions_.push_back(position);
    });
    std::sort(positions_.begin(), positions_.end());
    for (const std::uint64_t position : positions_) {
      isLatestKnown_[position] = true;
      mention(position);
    }
  }

  void addMember(const Gathering& gathering, std::size_t member, Seconds timeAtOwner) {
    add(gathering.pasts.empty() ? Past() : gathering.pasts[member], timeAtOwner);
  }

  void addRank(RankId rank) {
    const Seconds time = causality_.pastOf(rank).time;
    if (!now_.ranks[rank].block().isFinal()) add(causality_.pastOf(rank), 0);
    if (const Fact over = now_.ranks[rank].pool.over; over.number > 0) mention(positionOf(over));
    world_.forEachRequest(rank, [&](RequestId id, const RequestRecord& request) {
      add(causality_.pastOf({rank, id}), request.is.complete ? time : 0);
      if (const Fact fact = factAbout({rank, id}, request); fact.number > 0) mention(positionOf(fact));
      if (const auto send = bufferedSendOf(world_, request))
        words_.add(holders_).add(send->rank, static_cast<int>(send->id));
      if (request.kind != RequestKind::Collective || !request.is.complete) return;
      if (request.needs == Needs::Everyone) return add(request.gathering->wholePast, time);
      request.gathering->forEachNeeded(request.member(), request.needs,
                                       [&](int member) { addMember(*request.gathering, member, time); });
    });
    listBySender(world_, rank, messages_);
    for (const MessageId id : messages_) add(causality_.pastOfMessage(id), time);
  }

  const ExecutionState& now_;
  const World& world_;
  const Causality& causality_;
  const ProgramTraits& traits_;
  std::vector<std::uint64_t> live_;
  std::vector<std::uint64_t> positions_;
  std::vector<bool> isLatestKnown_;                                // by position: to some holder
  std::vector<std::pair<std::uint64_t, std::uint64_t>> mentions_;  // holder and position
  std::vector<MessageId> messages_;
  std::uint64_t holders_ = 0;
  FingerprintBuilder words_;
};

}  // namespace

void listBySender(const World& world, RankId rank, std::vector<MessageId>& messages) {
  messages.clear();
  world.unreceived(rank).forEach([&](const MatchQueue::Entry& entry) { messages.push_back(entry.item); });
  const auto before = [&](MessageId a, MessageId b) {
    return world.message(a).link() < world.message(b).link();
  };
  if (!std::is_sorted(messages.begin(), messages.end(), before))
    std::sort(messages.begin(), messages.end(), before);
}

Fingerprint knowledgeFingerprint(const ExecutionState& state, const ProgramTraits& traits) {
  return KnowledgeFingerprint(state, traits).compute();
}

}  // namespace mpisim
