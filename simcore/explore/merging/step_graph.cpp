#include "simcore/explore/merging/step_graph.hpp"

namespace mpisim {

NodeId StepGraph::addNode() {
  bytes_ += 2 * sizeof(Node);
  nodes_.emplace_back();
  return nodes_.size() - 1;
}

void StepGraph::addEdge(NodeId from, const Edge& edge) {
  bytes_ += sizeof edge;
  nodes_[from].edges.push_back(edge);
  if (nodes_[from].firstWatcher != kNone) grown.push_back(from);
}

void StepGraph::name(Step& step) {
  const auto [entry, isNew] = byState_.try_emplace(step.state, step.node);
  if (isNew && step.node == 0) entry.value() = addNode();
  const NodeId named = entry->second;
  nodes_[named].saved = true;
  const NodeId earlier = std::exchange(step.node, named);
  if (earlier == 0 || earlier == named) return;
  for (const Edge& edge : nodes_[earlier].edges) {
    if (edge.prompt == kSameState) return;
  }
  addEdge(earlier, {kSameState, named});
}

bool StepGraph::add(NodeId from, const Prompt& prompt, Step& step) {
  if (step.block->isFinal()) step.node = kEnd;
  const auto [entry, isNew] = promptIds_.try_emplace(prompt.fingerprint, prompts_.size());
  const std::uint32_t id = entry->second;
  if (isNew) bytes_ += prompts_.emplace_back(prompt).bytes();
  for (std::size_t i = isNew ? 0 : nodes_[from].edges.size(); i-- > 0;) {
    const Edge& edge = nodes_[from].edges[i];
    if (edge.prompt != id) continue;
    const bool saved = std::exchange(step.node, edge.target) != 0 && edge.target != kEnd;
    if (saved) name(step);
    return true;
  }
  if (step.node == 0) step.node = addNode();
  addEdge(from, {id, step.node, *behaviourOf(step, observed_, {})});
  return false;
}

}  // namespace mpisim
