#include "mpi_shim/rma/target.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpi_shim/collectives/internal.hpp"
#include "mpi_shim/core/rank_state.hpp"
#include "mpi_shim/core/request.hpp"
#include "mpi_shim/rma/contests.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::shim {
namespace {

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

Target::Target(const Communicator& comm, const WindowMemory& memory, WindowLog& log)
    : Service(comm, Topic::Passive), comm_(comm), memory_(memory), log_(log) {
  listen(MPI_ANY_SOURCE);
}

void Target::serve(int peer, Bytes batch) {
  const auto envelope = readAs<BatchHeader>(batch);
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

bool Target::mustWait(int peer, const BatchHeader& envelope, std::size_t backlogAhead) const {
  if (envelope.acquires == LockKind::Exclusive) return isLocked();
  if (envelope.acquires == LockKind::Shared) return exclusiveHolder_.has_value();
  return std::any_of(backlog_.begin(), backlog_.begin() + backlogAhead,
                     [&](const Kept& kept) { return kept.from == peer; });
}

void Target::serveBacklog() {
  for (std::size_t index = 0; index < backlog_.size() && !exclusiveHolder_;) {
    if (mustWait(backlog_[index].from, readAs<BatchHeader>(backlog_[index].batch), index)) {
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
  const auto envelope = readAs<BatchHeader>(batch);
  const std::vector<WindowAccess> accesses = locate(peer, batch);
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
  if (envelope.acquires == LockKind::Shared) ++sharedHolders_;
  if (envelope.acquires != LockKind::None) log_.granted(peer, envelope.acquires);
  using enum WindowLog::Arrival;
  const bool exclusive = exclusiveHolder_ == peer;
  const WindowLog::Arrival locked = exclusive ? ExclusiveLock : SharedLock;
  log_.arrived(accesses, envelope.unchecked ? Unchecked : locked);
  answer(peer, envelope, accesses);
  if (!envelope.releases) return;
  log_.released(peer, exclusive ? LockKind::Exclusive : LockKind::Shared);
  if (exclusive) {
    exclusiveHolder_.reset();
  } else {
    --sharedHolders_;
  }
}

void Target::servePosted(int peer, Bytes batch) {
  const std::vector<WindowAccess> accesses = locate(peer, batch);
  log_.arrived(accesses, WindowLog::Arrival::Posted);
  checkNoPut(accesses);
  answer(peer, readAs<BatchHeader>(batch), accesses);
}

std::vector<WindowAccess> Target::locate(int peer, Bytes batch) const {
  std::vector<WindowAccess> accesses;
  readAccesses(batch, peer, accesses);
  for (WindowAccess& access : accesses) memory_.locate(access, comm_);
  return accesses;
}

void Target::answer(int peer, const BatchHeader& envelope, std::span<const WindowAccess> accesses) {
  Reply reply;
  for (const WindowAccess& access : accesses) carryOut(access, reply);
  if (envelope.wantsReply) tell(comm_, peer, Topic::Reply, reply.fetched, origin(), reply.extraBytes);
}

void Target::expose(int assertion) {
  exposedBy_ = currentOrigin();
  promisedNoPut_ = (assertion & MPI_MODE_NOPUT) != 0;
}

void Target::beginPosted(std::span<const int> origins) {
  posted_ = true;
  log_.posted();
  for (const int peer : origins) postedServices_.push_back(std::make_unique<PostedService>(*this, peer));
}

void Target::closeExposure(std::span<const Completion> batches) {
  std::vector<WindowAccess> accesses;
  std::vector<Message> copies;  // a choice ends the life of the port's answers
  std::map<int, Reply> replies;
  for (const Completion& arrival : batches) {
    const Bytes batch = port::exploring() ? copies.emplace_back(messageOf(arrival.data)) : arrival.data;
    readAccesses(batch, arrival.rankInCommunicator, accesses);
    if (readAs<BatchHeader>(batch).wantsReply) replies.try_emplace(arrival.rankInCommunicator);
  }
  for (WindowAccess& access : accesses) memory_.locate(access, comm_);
  log_.arrived(accesses, WindowLog::Arrival::Closing);
  checkNoPut(accesses);
  if (port::exploring()) markContested(accesses);
  carryOutInAnyOrder(accesses, replies);
  for (const auto& [peer, reply] : replies) {
    tell(comm_, peer, Topic::Reply, reply.fetched, currentOrigin(), reply.extraBytes);
  }

  postedServices_.clear();
  posted_ = promisedNoPut_ = false;
}

void Target::checkNoPut(std::span<const WindowAccess> accesses) {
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
    for (; !rest.empty() && (takeFirst || !rest[0].contested); takeFirst = false) {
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
  if (exclusiveHolder_) return false;
  ++sharedHolders_;
  log_.granted(comm_.rank, LockKind::Shared);
  return true;
}

bool Target::tryOwnUnlock() {
  if (!backlog_.empty()) return false;
  --sharedHolders_;
  log_.released(comm_.rank, LockKind::Shared);
  return true;
}

void Target::leaveFence() {
  oddFence_ = !oddFence_;
  log_.leaveFence();
  if (const std::optional<Kept> early = std::exchange(afterFence_, std::nullopt))
    serve(early->from, early->batch);
}

}  // namespace mpisim::shim
