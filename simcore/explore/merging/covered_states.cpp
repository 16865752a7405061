#include "simcore/explore/merging/covered_states.hpp"

#include <bit>

namespace mpisim {
namespace {

constexpr std::size_t kMostLearntBytes = std::size_t{600} << 20U;
constexpr std::size_t kMostExactStates = 1U << 23U;
constexpr int kMostModelsTried = 8;
constexpr std::size_t kStatesToTryPeersOn = 20'000;
// Comparisons that fail may take this much, and a quarter of the search's effort.
constexpr std::uint64_t kFreeEffort = 100'000;

}  // namespace

void CoveredStates::resume() {
  if (gaveUpLearning_) return;
  if (!learning_) {
    learning_.emplace(context_, Observed{context_.observesOutput(), context_.traits.readsClock});
    peers_ = Peers(context_.sends.roles());
  }
  effortAtStart_ = context_.runner.effort() - spentBefore_;
  context_.runner.learnInto(&learning_->graph);
}

void CoveredStates::pause() {
  context_.runner.learnInto(nullptr);
  spentBefore_ = context_.runner.effort() - effortAtStart_;
}

// States of peers that prove unlike only crowd out those with the same order.
bool CoveredStates::usesPeers() const {
  return triesPeers_ && !peers_.members().empty() && !context_.traits.knowledgeMatters() &&
         peerFailures_ <= 256 + 16 * peerSuccesses_ &&
         (peerSuccesses_ > 0 || exact_.size() < kStatesToTryPeersOn);
}

void CoveredStates::forgetIfLarge() {
  const std::size_t bytes = learning_->graph.bytes() + learning_->likeness.bytes() +
                            learning_->models.size() * 3 * sizeof(Model) +
                            learning_->nodes.size() * sizeof(std::uint32_t);
  if (bytes <= std::min<std::uint64_t>(kMostLearntBytes, context_.job.memoryLimit / 8)) return;
  pause();
  learning_.reset();
  gaveUpLearning_ = true;
}

std::optional<Covered> CoveredStates::find(Execution& execution, const Fingerprint& context, Ticket& ticket) {
  if (const auto known = exact_.find(ticket.state); known != exact_.end()) return known->second;
  ticket.nodes = kNone;
  if (learning_) forgetIfLarge();
  if (!learning_) return std::nullopt;

  const ExecutionState& state = execution.now;
  context_.runner.charge(state.world.size() / 8);
  const std::optional<Fingerprint> anyOrder =
      usesPeers() ? peerKey_.of(state, execution.prints()) : std::nullopt;
  const std::span<const RankId> order = anyOrder ? peerKey_.order() : std::span<const RankId>();
  ticket.outline = anyOrder.value_or(execution.prints().outline());
  ticket.outline.include(context);
  if (const std::optional<Covered> alike = findAlike(state, order, ticket.outline)) return alike;

  ticket.nodes = learning_->nodes.size();
  for (RankId rank = 0; rank < state.world.size(); ++rank)
    learning_->nodes.push_back(state.ranks[rank].at->node);
  learning_->nodes.insert(learning_->nodes.end(), order.begin(), order.end());
  return std::nullopt;
}

std::optional<Covered> CoveredStates::findAlike(const ExecutionState& state, std::span<const RankId> order,
                                                const Fingerprint& outline) {
  const auto latest = learning_->latest.find(outline);
  std::uint32_t next = latest == learning_->latest.end() ? kNone : latest->second;
  for (int tried = 0; next != kNone && tried < kMostModelsTried; ++tried) {
    const Model& model = learning_->models[std::exchange(next, learning_->models[next].earlier)];
    const bool reorders = listClaims(state, order, model);
    const std::uint64_t before = context_.runner.effort();
    const std::uint64_t spent = before - effortAtStart_;
    const std::uint64_t allowance = wastedEffort_ > kFreeEffort + spent / 4 ? 0 : kFreeEffort + spent / 2;
    // Rounded up, so that what has been verified serves the next states too.
    if (learning_->likeness.hold(claims_, std::bit_ceil(model.covered.steps + 1), allowance)) {
      peerSuccesses_ += reorders ? 1 : 0;
      return model.covered;
    }
    const std::uint64_t taken = context_.runner.effort() - before;
    wastedEffort_ += taken;
    // One that ran out of effort has not shown them to be unlike.
    peerFailures_ += reorders && taken < allowance ? 1 : 0;
  }
  return std::nullopt;
}

// Returns whether the peers have changed places.
bool CoveredStates::listClaims(const ExecutionState& state, std::span<const RankId> order,
                               const Model& model) {
  using Kind = Renaming::Kind;
  const auto nodes = learning_->nodes.begin() + model.nodes;
  const auto modelOrder = nodes + state.world.size();
  const bool reorders = !std::equal(order.begin(), order.end(), modelOrder,
                                    [](RankId a, std::uint32_t b) { return a == static_cast<RankId>(b); });
  claims_.clear();
  for (RankId rank = 0; rank < state.world.size(); ++rank) {
    if (reorders && peers_.has(rank)) continue;
    Step* step = state.ranks[rank].at.get();
    if (step->node != nodes[rank]) claims_.push_back({rank, step, nodes[rank]});
    if (!reorders) continue;
    claims_.push_back({rank, step, step->node, {Kind::SwapFirstTwo, &peers_}});
    if (order.size() > 2) claims_.push_back({rank, step, step->node, {Kind::Rotate, &peers_}});
  }
  for (std::size_t place = 0; reorders && place < order.size(); ++place) {
    const auto from = static_cast<RankId>(modelOrder[place]);
    const RankId to = order[place];
    claims_.push_back({to, state.ranks[to].at.get(), nodes[from], {Kind::StandIn, &peers_, from, to}});
  }
  return reorders;
}

void CoveredStates::add(const Ticket& ticket, const Covered& covered) {
  if (exact_.size() < kMostExactStates) exact_.emplace(ticket.state, covered);
  // Behind a state that rejoins the search, the step graph is not complete yet.
  if (!learning_ || ticket.nodes == kNone || covered.rejoins) return;
  const auto entry = learning_->latest.try_emplace(ticket.outline, kNone).first;
  const std::uint32_t earlier = std::exchange(entry.value(), learning_->models.size());
  learning_->models.push_back({covered, ticket.nodes, earlier});
}

}  // namespace mpisim
