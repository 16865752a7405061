#include "simcore/timing/layered_plan.hpp"

#include <algorithm>
#include <numeric>

namespace mpisim {
namespace {

constexpr std::size_t kMostKnownMembers = 1 << 22;

std::shared_ptr<const Teams> sortIntoTeams(const Group& group, const Hardware& hardware) {
  Teams teams{.starts = {0}};
  std::unordered_map<int, int> teamOfNode;
  teams.seats.reserve(group.size());
  for (int member = 0; member < group.size(); ++member) {
    const auto [entry, isNew] =
        teamOfNode.try_emplace(hardware.nodeOf(group.worldRank(member)), teams.count());
    if (isNew) teams.starts.push_back(0);
    teams.seats.push_back({entry->second, teams.starts[entry->second + 1]++});
  }
  if (teams.count() == 1 || teams.count() == group.size()) return nullptr;
  std::partial_sum(teams.starts.begin(), teams.starts.end(), teams.starts.begin());
  teams.members.resize(group.size());
  for (int member = 0; member < group.size(); ++member)
    teams.members[teams.starts[teams.seats[member].team] + teams.seats[member].place] = member;
  return std::make_shared<const Teams>(std::move(teams));
}

}  // namespace

std::shared_ptr<const Teams> TeamFinder::teamsOf(const Group& group) {
  if (const auto found = known_.find(group.hash()); found != known_.end() && found->second.first == group)
    return found->second.second;
  if (knownMembers_ > kMostKnownMembers) {
    known_.clear();
    knownMembers_ = 0;
  }
  knownMembers_ += group.size() + 16;
  return (known_[group.hash()] = {group, sortIntoTeams(group, hardware_)}).second;
}

void LayeredPlan::choose(const Collective& first, TeamFinder& finder) {
  using enum CollectiveShape;
  const CollectiveShape shape = first.shape;
  const int size = first.members.size();
  const auto root = static_cast<int>(std::clamp<std::int64_t>(first.agreement.root, 0, size - 1));
  hasBlocks_ = shape == Allgather;
  const bool hasLayers =
      shape == Barrier || shape == Broadcast || shape == Reduce || shape == Allreduce || hasBlocks_;
  teams_ = hasLayers ? finder.teamsOf(first.members) : nullptr;
  if (!teams_) {
    across_.choose(shape, size, root, first.bytes);
    rounds_ = across_.rounds();
    return;
  }

  root_ = teams_->seats[root];
  vectorBytes_ = teamsDeclared_ = firstAcross_ = 0;
  const std::uint64_t resultBytes = hasBlocks_ ? first.bytes * size : first.bytes;
  across_.choose(shape, teams_->count(), root_.team,
                 hasBlocks_ ? resultBytes / teams_->count() : first.bytes);
  within_.resize(teams_->count());
  int roundsOutwards = 0;
  for (int index = 0; index < teams_->count(); ++index) {
    Team& team = within_[index];
    const int members = teams_->sizeOf(index);
    team.bytes = team.declared = 0;
    // A plan for one member has no rounds.
    team.inwards.choose(hasBlocks_ ? Gather : Reduce, shape == Broadcast ? 1 : members, leaderPlace(index),
                        first.bytes);
    team.outwards.choose(Broadcast, shape == Reduce ? 1 : members, leaderPlace(index), resultBytes);
    firstAcross_ = std::max(firstAcross_, team.inwards.rounds());
    roundsOutwards = std::max(roundsOutwards, team.outwards.rounds());
  }
  firstOutwards_ = firstAcross_ + across_.rounds();
  rounds_ = firstOutwards_ + roundsOutwards;
}

void LayeredPlan::declare(const Collective& operation, const CollectiveLists& lists) {
  if (!teams_) return across_.declare(operation, lists);
  if (hasBlocks_) return declareBlock(operation.member, operation.bytes);
  if (operation.bytes > vectorBytes_) declareVector(operation.bytes);
}

void LayeredPlan::declareBlock(int member, std::uint64_t bytes) {
  const auto [index, place] = teams_->seats[member];
  Team& team = within_[index];
  team.inwards.declare(place, bytes);
  team.bytes += bytes;
  vectorBytes_ += bytes;
  if (++team.declared < teams_->sizeOf(index)) return;
  across_.declare(index, team.bytes);
  if (++teamsDeclared_ < teams_->count()) return;
  for (Team& each : within_) each.outwards.declare(0, vectorBytes_);
}

void LayeredPlan::declareVector(std::uint64_t bytes) {
  vectorBytes_ = bytes;
  across_.declare(0, bytes);
  for (Team& team : within_) {
    team.inwards.declare(0, bytes);
    team.outwards.declare(0, bytes);
  }
}

Exchange LayeredPlan::layeredExchange(int member, int round) const {
  const Teams::Seat seat = teams_->seats[member];
  const bool isAcross = round >= firstAcross_ && round < firstOutwards_;
  const Team& team = within_[seat.team];
  const CollectivePlan& plan = isAcross ? across_ : round < firstAcross_ ? team.inwards : team.outwards;
  round -= isAcross ? firstAcross_ : round < firstAcross_ ? 0 : firstOutwards_;
  if (round >= plan.rounds()) return {};
  Exchange exchange = plan.exchange(isAcross ? seat.team : seat.place, round);
  for (int* peer : {&exchange.to, &exchange.from}) {
    if (*peer == Exchange::kNobody) continue;
    *peer = teams_->members[isAcross ? teams_->starts[*peer] + leaderPlace(*peer)
                                     : teams_->starts[seat.team] + *peer];
  }
  return exchange;
}

}  // namespace mpisim
