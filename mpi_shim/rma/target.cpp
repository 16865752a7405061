#include "mpi_shim/rma/target.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/rma/conflicts.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

// Copies of larger windows would slow the search down more than they help.
constexpr MPI_Aint kLargestWatchedWindow = 1 << 20;
// Keeps the states of a polling loop finite.
constexpr std::size_t kMostRememberedPuts = 4;

// One of `count` alternatives, as a choice that the search explores.
std::size_t choose(std::size_t count) {
  if (count == 1) return 0;
  std::vector<RequestId> ids(count);
  for (RequestId& id : ids) {
    id = reserveRequestId();
    port::completed(id, currentOrigin());
  }
  const std::size_t chosen = port::wait(WaitFor::Any, ids, currentOrigin())[0].position;
  for (const RequestId id : ids) {
    if (id != ids[chosen]) port::release(id);
    freeRequestId(id);
  }
  return chosen;
}

bool anyWrites(std::span<const WindowAccess> accesses) {
  return std::any_of(accesses.begin(), accesses.end(), [](const WindowAccess& a) { return a.writes(); });
}

}  // namespace

// It names its origin, so that the search does not branch on the order of gets.
class Target::PostedService final : public Service {
 public:
  PostedService(Target& target, int peer) : Service(target.comm_, Topic::Exposed), target_(target) {
    listen(peer);
  }

 private:
  void serve(int peer, Bytes batch) override { target_.servePosted(peer, batch); }

  Target& target_;
};

Target::Target(const Communicator& comm, const WindowMemory& memory)
    : Service(comm, Topic::Passive), comm_(comm), memory_(memory) {
  listen(MPI_ANY_SOURCE);
}

void Target::serve(int peer, Bytes batch) {
  const auto envelope = readAs<PeerAndTag>(batch);
  if (envelope.oddFence != oddFence_) {
    afterFence_ = {peer, messageOf(batch)};
    return;
  }
  if (envelope.afterStart) {
    servePosted(peer, batch);
  } else if (mustWait(peer, envelope, backlog_.size())) {
    backlog_.push_back({peer, messageOf(batch)});
  } else {
    servePassive(peer, batch);
    if (envelope.releases) serveBacklog();
  }
  // Leaving other requests unreceived spares the search every order in which they could queue.
  listen(exclusiveHolder_.value_or(MPI_ANY_SOURCE));
}

bool Target::mustWait(int peer, const PeerAndTag& envelope, std::size_t backlogAhead) const {
  if (envelope.acquires == LockKind::Exclusive) return isLocked();
  if (envelope.acquires == LockKind::Shared) return exclusiveHolder_.has_value();
  return std::any_of(backlog_.begin(), backlog_.begin() + backlogAhead,
                     [&](const Kept& kept) { return kept.from == peer; });
}

void Target::serveBacklog() {
  for (std::size_t index = 0; index < backlog_.size() && !exclusiveHolder_;) {
    if (mustWait(backlog_[index].from, readAs<PeerAndTag>(backlog_[index].batch), index)) {
      ++index;
      continue;
    }
    const Kept next = std::move(backlog_[index]);
    backlog_.erase(backlog_.begin() + index);
    servePassive(next.from, next.batch);
    index = 0;
  }
}

void Target::servePassive(int peer, Bytes batch) {
  const auto envelope = readAs<PeerAndTag>(batch);
  std::vector<WindowAccess> accesses = locate(peer, batch);
  findConflicts(accesses, memory_, comm_);
  if (!putsSinceGrant_.empty()) findRaces(peer, batch, accesses);
  if (anyWrites(accesses)) before_ = Message();
  if (posted_ && !accesses.empty()) {
    reportError({.code = "rma-synchronisation",
                 .message = fmt::format("rank {} accesses rank {}'s window under a lock while that window is "
                                        "exposed by the MPI_Win_post at {{@1}}",
                                        peer, comm_.rank),
                 .fix = "Have the target tell the origin, with a message or a barrier, that its MPI_Win_wait "
                        "has returned.",
                 .places = {placeOf(comm_.group.worldRank(peer), accesses[0].origin, "accesses the window"),
                            placeOf(port::rank(), exposedBy_, "exposes it")}});
  }

  if (envelope.acquires == LockKind::Exclusive) exclusiveHolder_ = peer;
  if (envelope.acquires == LockKind::Shared) {
    ++sharedHolders_;
    if (accesses.empty() && rankState().thorough) putsSinceGrant_.try_emplace(peer);
  }
  answer(peer, envelope, accesses);
  if (!envelope.releases) return;
  if (exclusiveHolder_) {
    exclusiveHolder_.reset();
  } else {
    --sharedHolders_;
  }
}

void Target::findRaces(int peer, Bytes batch, std::span<const WindowAccess> accesses) {
  if (const auto own = putsSinceGrant_.extract(peer)) {
    for (const Kept& kept : own.mapped()) {
      std::vector<WindowAccess> concurrent = locate(kept.from, kept.batch);
      std::copy_if(accesses.begin(), accesses.end(), std::back_inserter(concurrent),
                   [](const WindowAccess& access) { return access.unsynchronised; });
      findConflicts(concurrent, memory_, comm_);
    }
  }
  if (std::none_of(accesses.begin(), accesses.end(),
                   [](const WindowAccess& access) { return access.kind == AccessKind::Put; })) {
    return;
  }
  for (auto& holder : putsSinceGrant_) {
    if (holder.second.size() < kMostRememberedPuts) holder.second.push_back({peer, messageOf(batch)});
  }
}

void Target::servePosted(int peer, Bytes batch) {
  const std::vector<WindowAccess> accesses = locate(peer, batch);
  if (anyWrites(accesses)) before_ = Message();
  // Data that stayed at the origin is gone by the end of the epoch.
  if (std::all_of(accesses.begin(), accesses.end(), [](const WindowAccess& a) { return a.source == 0; })) {
    served_.push_back({peer, messageOf(batch)});
    std::sort(served_.begin(), served_.end(), [](const Kept& a, const Kept& b) { return a.from < b.from; });
  }
  answer(peer, readAs<PeerAndTag>(batch), accesses);
}

std::vector<WindowAccess> Target::locate(int peer, Bytes batch) const {
  std::vector<WindowAccess> accesses;
  readAccesses(batch, peer, accesses);
  for (WindowAccess& access : accesses) memory_.locate(access, comm_);
  return accesses;
}

void Target::answer(int peer, const PeerAndTag& envelope, std::span<const WindowAccess> accesses) {
  Reply reply;
  for (const WindowAccess& access : accesses) carryOut(access, reply);
  if (envelope.wantsReply) tell(comm_, peer, Topic::Reply, reply.fetched, origin(), reply.extraBytes);
}

void Target::expose(int assertion, bool watchStores) {
  exposedBy_ = currentOrigin();
  promisedNoPut_ = (assertion & MPI_MODE_NOPUT) != 0;
  if (watchStores && rankState().thorough && memory_.shape.size <= kLargestWatchedWindow) {
    before_.assign(memory_.base, memory_.base + memory_.shape.size);
  }
}

void Target::beginPosted(std::span<const int> origins) {
  posted_ = true;
  for (const int peer : origins) postedServices_.push_back(std::make_unique<PostedService>(*this, peer));
}

void Target::closeExposure(std::span<const Completion> batches) {
  std::vector<WindowAccess> accesses;
  for (const Kept& kept : served_) readAccesses(kept.batch, kept.from, accesses);
  const std::size_t served = accesses.size();

  std::vector<Message> copies;  // a choice ends the life of the port's answers
  std::map<int, Reply> replies;
  for (const Completion& arrival : batches) {
    const Bytes batch = port::exploring() ? copies.emplace_back(messageOf(arrival.data)) : arrival.data;
    readAccesses(batch, arrival.rankInCommunicator, accesses);
    if (readAs<PeerAndTag>(batch).wantsReply) replies.try_emplace(arrival.rankInCommunicator);
  }
  checkExposure(accesses);
  carryOutInAnyOrder(std::span(accesses).subspan(served), replies);
  for (const auto& [peer, reply] : replies) {
    tell(comm_, peer, Topic::Reply, reply.fetched, currentOrigin(), reply.extraBytes);
  }

  before_ = Message();
  served_.clear();
  postedServices_.clear();
  posted_ = promisedNoPut_ = false;
}

void Target::checkExposure(std::span<WindowAccess> accesses) {
  for (WindowAccess& access : accesses) memory_.locate(access, comm_);
  findConflicts(accesses, memory_, comm_);
  if (!before_.empty()) findLocalStores(accesses, memory_, before_, exposedBy_, comm_);
  if (!promisedNoPut_) return;
  for (const WindowAccess& access : accesses) {
    if (!access.writes()) continue;
    return reportError({.code = "rma-synchronisation",
                        .message = fmt::format(
                            "rank {} asserted MPI_MODE_NOPUT, but rank {}'s {} changes its window in that "
                            "epoch",
                            comm_.rank, access.from, access.origin.call()),
                        .fix = "Leave MPI_MODE_NOPUT out. An assertion of 0 is always right.",
                        .places = {placeOf(port::rank(), exposedBy_, "promises that nobody will write"),
                                   placeOf(comm_.group.worldRank(access.from), access.origin, "writes")}});
  }
}

void Target::carryOutInAnyOrder(std::span<const WindowAccess> accesses, std::map<int, Reply>& replies) {
  Reply none;
  // Carries out one origin's accesses up to its next contested one, and returns the rest.
  const auto advance = [&](std::span<const WindowAccess> rest, bool takeFirst) {
    const auto reply = replies.find(rest[0].from);
    for (; !rest.empty() && (takeFirst || !rest[0].contested || !port::exploring()); takeFirst = false) {
      carryOut(rest[0], reply == replies.end() ? none : reply->second);
      rest = rest.subspan(1);
    }
    return rest;
  };

  std::vector<std::span<const WindowAccess>> contenders;
  while (!accesses.empty()) {
    std::size_t count = 1;
    while (count < accesses.size() && accesses[count].from == accesses[0].from) ++count;
    if (const auto rest = advance(accesses.first(count), false); !rest.empty()) contenders.push_back(rest);
    accesses = accesses.subspan(count);
  }
  while (!contenders.empty()) {
    const auto chosen = contenders.begin() + choose(contenders.size());
    *chosen = advance(*chosen, true);
    if (chosen->empty()) contenders.erase(chosen);
  }
}

bool Target::tryOwnLock() {
  if (!exclusiveHolder_) ++sharedHolders_;
  return !exclusiveHolder_;
}

bool Target::tryOwnUnlock() {
  if (backlog_.empty()) --sharedHolders_;
  return backlog_.empty();
}

void Target::leaveFence() {
  oddFence_ = !oddFence_;
  if (const std::optional<Kept> early = std::exchange(afterFence_, std::nullopt))
    serve(early->from, early->batch);
}

}  // namespace mpisim::shim
