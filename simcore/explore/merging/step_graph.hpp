// What a search has seen each rank do: its states, and for each the answers that it was given there.
// Snapshots are not kept, so this stays small.
#pragma once

#include <tsl/robin_map.h>

#include <boost/container/small_vector.hpp>
#include <deque>

#include "simcore/explore/merging/behaviour.hpp"
#include "simcore/explore/merging/kept_prompt.hpp"

namespace mpisim {

class StepGraph {
 public:
  static constexpr NodeId kEnd = 1;  // of every rank that has ended
  // As an edge's prompt: the target is the same state, which was reached here before it had been saved.
  static constexpr std::uint32_t kSameState = kNone;

  struct Edge {
    std::uint32_t prompt = 0;
    NodeId target = 0;
    Fingerprint behaviour;
  };
  struct Node {
    boost::container::small_vector<Edge, 1> edges;
    std::uint32_t firstWatcher = kNone;  // for Likeness
    std::uint16_t openVisits = 0;        // likewise
    bool saved = false;
  };

  explicit StepGraph(Observed observed) : observed_(observed), nodes_(kEnd + 1) {}

  // Gives a step that has just been saved the node of its state.
  void name(Step& step);
  // Returns true if the edge was there already.
  bool add(NodeId from, const Prompt& prompt, Step& step);

  Node& node(NodeId id) { return nodes_[id]; }
  const KeptPrompt& prompt(std::uint32_t id) const { return prompts_[id]; }
  Observed observed() const { return observed_; }
  std::size_t bytes() const { return bytes_; }

  // Nodes with a watcher that have gained an edge since the caller last cleared this list.
  std::vector<NodeId> grown;

 private:
  NodeId addNode();
  void addEdge(NodeId from, const Edge& edge);

  Observed observed_;
  std::deque<Node> nodes_;
  tsl::robin_map<Fingerprint, NodeId, Fingerprint::Hash> byState_;
  std::deque<KeptPrompt> prompts_;
  tsl::robin_map<Fingerprint, std::uint32_t, Fingerprint::Hash> promptIds_;
  std::size_t bytes_ = 0;
};

}  // namespace mpisim
