// A collective's plan that knows the nodes. Where several members share each of several nodes, the members of
// a node first meet at one of them, these leaders run the collective over the network, and each passes the
// result on within its node.
#pragma once

#include <memory>
#include <unordered_map>

#include "simcore/timing/collective_plan.hpp"
#include "simcore/timing/hardware.hpp"

namespace mpisim {

// A group's members, sorted into one team for each node.
struct Teams {
  struct Seat {
    int team = 0;
    int place = 0;
  };
  std::vector<Seat> seats;   // by member
  std::vector<int> members;  // team by team
  std::vector<int> starts;   // of each team in `members`, and of the end

  int count() const { return static_cast<int>(starts.size()) - 1; }
  int sizeOf(int team) const { return starts[team + 1] - starts[team]; }
};

// Remembers the teams of the groups used lately.
class TeamFinder {
 public:
  explicit TeamFinder(const Hardware& hardware) : hardware_(hardware) {}
  // Null if the members are on one node, or each on its own.
  std::shared_ptr<const Teams> teamsOf(const Group& group);

 private:
  const Hardware& hardware_;
  std::unordered_map<std::uint64_t, std::pair<Group, std::shared_ptr<const Teams>>> known_;
  std::size_t knownMembers_ = 0;
};

class LayeredPlan {
 public:
  // Chooses the algorithms from what the first member to enter says.
  void choose(const Collective& first, TeamFinder& finder);
  void declare(const Collective& operation, const CollectiveLists& lists);

  void prefetch(int member) const {
    if (teams_) prefetchObject(teams_->seats[member]);
  }

  int rounds() const { return rounds_; }
  // Skips the leaders' rounds for the other members.
  int roundAfter(int member, int round) const {
    const bool sitsOut = teams_ && round + 1 == firstAcross_ && !leads(member);
    return sitsOut ? firstOutwards_ : round + 1;
  }
  Exchange exchange(int member, int round) const {
    return teams_ ? layeredExchange(member, round) : across_.exchange(member, round);
  }

 private:
  struct Team {
    CollectivePlan inwards;
    CollectivePlan outwards;
    std::uint64_t bytes = 0;  // of the blocks declared so far
    int declared = 0;
  };

  int leaderPlace(int team) const { return team == root_.team ? root_.place : 0; }
  bool leads(int member) const {
    return teams_->seats[member].place == leaderPlace(teams_->seats[member].team);
  }
  void declareBlock(int member, std::uint64_t bytes);
  void declareVector(std::uint64_t bytes);
  Exchange layeredExchange(int member, int round) const;

  CollectivePlan across_;  // among the leaders, or without teams among all
  std::shared_ptr<const Teams> teams_;
  std::vector<Team> within_;
  Teams::Seat root_;
  bool hasBlocks_ = false;
  std::uint64_t vectorBytes_ = 0;
  int teamsDeclared_ = 0;
  int firstAcross_ = 0;
  int firstOutwards_ = 0;
  int rounds_ = 0;
};

}  // namespace mpisim
