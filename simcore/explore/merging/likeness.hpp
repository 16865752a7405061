// Whether one state of a rank behaves like another: it is really given every answer that the other has been
// given, and must take the same steps, and so on from there, until the two are one state or end. So a value
// is dead only once that has been seen, however much later it might have been read.
//
// What has been verified is remembered. When the other state gains an answer, only that is tried: at once if
// the first state has been kept, and else when it is reached again.
#pragma once

#include "simcore/explore/merging/step_graph.hpp"
#include "simcore/explore/search_context.hpp"

namespace mpisim {

class Likeness {
 public:
  Likeness(StepGraph& graph, SearchContext& context) : graph_(graph), context_(context) {}

  struct Claim {
    RankId rank = 0;
    Step* step = nullptr;  // saved
    NodeId model = 0;
    Renaming renaming;
  };
  // Whether all hold at once, for `steps` steps. False too if telling takes more than that much effort.
  bool hold(std::span<const Claim> claims, std::uint32_t steps, std::uint64_t mostEffort);
  std::size_t bytes() const { return bytes_; }

 private:
  using PairId = std::uint32_t;
  static constexpr PairId kAlike = kNone - 1;  // stands for two states that are one
  static constexpr std::uint32_t kForEver = kNone - 1;

  struct Pair {
    enum class Status : std::uint8_t { Unsure, Open, Holds, Differs };
    Status status = Status::Unsure;
    bool watches = false;  // its model, for new edges
    std::uint32_t steps = 0;
    PairId nextWatcher = kNone;
    std::uint32_t kept = kNone;
    boost::container::small_vector<PairId, 2>
        children;  // by the model's edges, as far as they have been tried
    boost::container::small_vector<PairId, 2> parents;  // that rest on this one
  };
  struct Kept {
    Claim claim;
    Ref<Step> step;
  };
  struct Visit {
    PairId pair;
    Ref<Step> step;
    NodeId model;
    std::uint32_t steps;
    std::uint32_t nextEdge = 0;
    std::uint32_t edges = 0;
    std::uint32_t reach = kForEver;
  };

  PairId pairFor(NodeId node, NodeId model, const Renaming& renaming);
  bool holds(PairId id, std::uint32_t steps) const;
  bool verify(const Claim& claim);
  bool extend(PairId id, std::uint32_t steps);
  void open(const Claim& claim, PairId id, const Ref<Step>& step, NodeId model, std::uint32_t steps);
  bool tryNextEdge(const Claim& claim);
  Ref<Step> follow(const Claim& claim, const Visit& visit, const StepGraph::Edge& edge);
  void restOn(Visit& visit, PairId child);
  void close(const Claim& claim);
  void abandon(Pair::Status status);
  void doubt(PairId id);
  void followGrowth(std::uint32_t steps);

  StepGraph& graph_;
  SearchContext& context_;
  std::deque<Pair> pairs_;
  tsl::robin_map<Fingerprint, PairId, Fingerprint::Hash> pairIds_;
  std::deque<Kept> kept_;
  std::vector<Visit> visits_;
  std::vector<PairId> watchers_;
  std::vector<PairId> roots_;
  std::vector<PairId> doubted_;
  KeptPrompt::Scratch scratch_;
  std::uint64_t effortAtEnd_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace mpisim
