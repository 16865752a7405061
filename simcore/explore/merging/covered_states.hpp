// The states whose schedules have all been searched, and those that they stand for.
//
// A state stands for an equal one. It also stands for one with the same outline, which is all but the ranks'
// memory, if each rank there behaves like its counterpart: the step graph holds every step of the search
// behind the first state, so the search behind the second would take the same course. With peers in another
// order, each must behave like the one whose place it has, and every other rank alike for any order of them.
#pragma once

#include "simcore/explore/execution.hpp"
#include "simcore/explore/merging/likeness.hpp"
#include "simcore/explore/merging/peer_key.hpp"

namespace mpisim {

// What lies behind a state.
struct Covered {
  std::uint64_t schedules = 0;
  std::uint32_t steps = 0;  // no rank takes more
  bool rejoins = false;     // it leads back to a state that was still being searched
};

class CoveredStates {
 public:
  CoveredStates(SearchContext& context, bool triesPeers) : context_(context), triesPeers_(triesPeers) {}
  ~CoveredStates() { pause(); }
  CoveredStates(const CoveredStates&) = delete;
  CoveredStates& operator=(const CoveredStates&) = delete;

  // Around a search that starts at the beginning of the program.
  void resume();
  void pause();

  // Names a state that is not covered yet.
  struct Ticket {
    Fingerprint state;
    Fingerprint outline;
    std::uint32_t nodes = kNone;
  };
  // For an execution whose fingerprint is `ticket.state`. `context` is whatever else decides its search.
  std::optional<Covered> find(Execution& execution, const Fingerprint& context, Ticket& ticket);
  void add(const Ticket& ticket, const Covered& covered);
  bool peersMerge() const { return peerSuccesses_ > 0; }

 private:
  struct Model {
    Covered covered;
    std::uint32_t nodes = 0;  // where its ranks' nodes begin, followed by its order of the peers
    std::uint32_t earlier = kNone;
  };
  struct Learning {
    Learning(SearchContext& context, Observed observed) : graph(observed), likeness(graph, context) {}
    StepGraph graph;
    Likeness likeness;
    tsl::robin_map<Fingerprint, std::uint32_t, Fingerprint::Hash> latest;  // by outline
    std::deque<Model> models;
    std::deque<std::uint32_t> nodes;
  };

  std::optional<Covered> findAlike(const ExecutionState& state, std::span<const RankId> order,
                                   const Fingerprint& outline);
  bool listClaims(const ExecutionState& state, std::span<const RankId> order, const Model& model);
  bool usesPeers() const;
  void forgetIfLarge();

  SearchContext& context_;
  bool triesPeers_;
  tsl::robin_map<Fingerprint, Covered, Fingerprint::Hash> exact_;
  std::optional<Learning> learning_;
  Peers peers_;
  PeerKey peerKey_{peers_};
  std::vector<Likeness::Claim> claims_;
  std::uint64_t effortAtStart_ = 0;
  std::uint64_t spentBefore_ = 0;  // the last pause
  std::uint64_t wastedEffort_ = 0;
  std::uint64_t peerSuccesses_ = 0;
  std::uint64_t peerFailures_ = 0;
  bool gaveUpLearning_ = false;
};

}  // namespace mpisim
