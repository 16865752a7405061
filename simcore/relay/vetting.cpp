#include "simcore/relay/vetting.hpp"

#include "simcore/files/file_request.hpp"
#include "support/refusal.hpp"

namespace mpisim::relay {

void rejectMessage() {
  throw Refusal("a rank has damaged mpisim's part of its own process, so that its messages make no sense");
}

void Vetting::noteRequest(RequestId request) {
  constexpr RequestId kMostRequests = 1U << 28U;
  require(request < kMostRequests);
  requestsMade_[rank_] = std::max(requestsMade_[rank_], request + 1);
}

void Vetting::check(const Send& operation) {
  require(isRank(operation.destination) && operation.mode <= SendMode::Immediate);
  check(operation.origin);
  if (operation.mode != SendMode::Immediate) noteRequest(operation.request);
}

void Vetting::check(const Receive& operation) {
  require((operation.source == kAnySource || isRank(operation.source)) &&
          operation.role <= ReceiveRole::Latch);
  check(operation.senders);
  check(operation.origin);
  noteRequest(operation.request);
}

void Vetting::check(const Collective& operation) {
  const int size = operation.members.size();
  check(operation.members);
  require(operation.member >= 0 && operation.member < size && operation.agreement.root < size &&
          operation.shape <= CollectiveShape::Finalize && operation.needs <= Needs::Everyone &&
          (operation.needs != Needs::Root || operation.agreement.root >= 0));
  check(operation.origin);
  noteRequest(operation.request);
}

void Vetting::check(const Await& awaited) {
  require(awaited.mode <= WaitFor::Finished);
  check(awaited.origin);
  for (const RequestId request : awaited.requests) checkRequest(request);
}

void Vetting::check(const std::span<const ResourceAccess>& accesses) const {
  for (const ResourceAccess& access : accesses) {
    require(access.rank == -1 || isRank(access.rank));
    check(access.origin);
  }
}

void Vetting::check(const std::span<const ThreadOption>& options) const {
  const auto waits = [](const ThreadOption& option) { return option.when != ThreadOption::When::Now; };
  require(Engine::active->exploring && !options.empty() && std::ranges::is_partitioned(options, waits));
  for (const ThreadOption& option : options) {
    require(option.when <= ThreadOption::When::Reported && static_cast<int>(option.thread) >= 0);
    check(option.origin);
    if (waits(option)) checkRequest(option.request);
  }
}

void Vetting::check(const Finding& finding) const {
  require(finding.kind <= FindingKind::Warning);
  for (const Place& place : finding.places) checkMembers(place.ranks);
  for (const Wait& wait : finding.waits) require(isRank(wait.from) && isRank(wait.to));
}

void Vetting::check(const Ending& ending) const {
  require(ending.stop == Stop::Exited || ending.stop == Stop::Crashed);
  check(ending.crash);
}

void Vetting::check(const Group& group) const {
  require(group.size() >= 0 && group.size() <= ranks_);
  if (group.listId() != 0) {
    require(std::ssize(Engine::active->groupList(group.listId()).members) == group.size());
  } else if (group.size() > 0) {
    require(isRank(group.worldRank(0)) && isRank(group.worldRank(group.size() - 1)));
  }
}

void Vetting::checkMembers(std::span<const RankId> members) const {
  for (const RankId member : members) require(isRank(member));
}

void Vetting::checkLists(const CollectiveLists& lists, int members) {
  for (const int member : lists.needed) require(member >= 0 && member < members);
  for (const PeerBytes& sent : lists.sends) require(sent.member >= 0 && sent.member < members);
}

void Vetting::checkFileRequest(Bytes request) { require(isWholeFileRequest(request)); }

}  // namespace mpisim::relay
