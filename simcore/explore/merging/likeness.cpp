#include "simcore/explore/merging/likeness.hpp"

namespace mpisim {
namespace {

constexpr int kMostLaps = 2;
constexpr std::size_t kMostKept = 1U << 17U;

}  // namespace

Likeness::PairId Likeness::pairFor(NodeId node, NodeId model, const Renaming& renaming) {
  if (node == model && (renaming.kind == Renaming::Kind::None || node == StepGraph::kEnd)) return kAlike;
  const auto [entry, isNew] = pairIds_.try_emplace(
      Fingerprint{node, model}.add(static_cast<std::uint64_t>(renaming.kind)), pairs_.size());
  if (isNew) {
    pairs_.emplace_back();
    bytes_ += 2 * sizeof(Pair);
  }
  return entry->second;
}

// A pair that is being verified may be assumed: if it fails, all that rests on it is doubted.
bool Likeness::holds(PairId id, std::uint32_t steps) const {
  if (id == kAlike) return true;
  const Pair& pair = pairs_[id];
  return (pair.status == Pair::Status::Holds || pair.status == Pair::Status::Open) && pair.steps >= steps;
}

bool Likeness::hold(std::span<const Claim> claims, std::uint32_t steps, std::uint64_t mostEffort) {
  effortAtEnd_ = context_.runner.effort() + mostEffort;
  roots_.clear();
  for (const Claim& claim : claims) {
    const PairId id = roots_.emplace_back(pairFor(claim.step->node, claim.model, claim.renaming));
    if (id != kAlike && pairs_[id].status == Pair::Status::Differs) return false;
  }
  // Verifying one claim can give the model of another, or its own, a new edge.
  for (bool all = false; !std::exchange(all, true);) {
    for (std::size_t i = 0; i < claims.size(); ++i) {
      if (roots_[i] == kAlike) continue;
      followGrowth(steps);
      if (holds(roots_[i], steps)) continue;
      if (pairs_[roots_[i]].status == Pair::Status::Differs) return false;
      open(claims[i], roots_[i], claims[i].step, claims[i].model, steps);
      if (!verify(claims[i])) return false;
      all = false;
    }
  }
  return true;
}

// Goes on from the visit that has been opened.
bool Likeness::verify(const Claim& claim) {
  for (std::uint32_t turns = 1; !visits_.empty(); ++turns) {
    if (turns % 8 == 0) context_.runner.charge(1);
    if (context_.runner.effort() >= effortAtEnd_ || (turns % 256 == 0 && context_.shouldStop())) {
      abandon(Pair::Status::Unsure);
      return false;
    }
    Visit& visit = visits_.back();
    if (visit.step->after && visit.steps > 0) visit.edges = graph_.node(visit.model).edges.size();
    if (visit.nextEdge >= visit.edges) {
      close(claim);
    } else if (!tryNextEdge(claim)) {
      abandon(Pair::Status::Differs);
      return false;
    }
  }
  return true;
}

void Likeness::open(const Claim& claim, PairId id, const Ref<Step>& step, NodeId model, std::uint32_t steps) {
  const auto edges = static_cast<std::uint32_t>(graph_.node(model).edges.size());
  if (edges > 1) context_.runner.save(claim.rank, *step);
  pairs_[id].status = Pair::Status::Open;
  pairs_[id].steps = steps;
  ++graph_.node(model).openVisits;
  visits_.push_back({id, step, model, steps, 0, steps == 0 ? 0 : edges, steps == 0 ? 0 : kForEver});
}

// The step that the visited state takes along an edge of its model, or null if that is another.
Ref<Step> Likeness::follow(const Claim& claim, const Visit& visit, const StepGraph::Edge& edge) {
  StepRunner& runner = context_.runner;
  if (edge.prompt == StepGraph::kSameState) {
    runner.save(claim.rank, *visit.step);
    return visit.step;
  }
  std::optional<Prompt> prompt = graph_.prompt(edge.prompt).renamed(claim.renaming, scratch_);
  if (!prompt) return nullptr;
  const bool saves = graph_.node(edge.target).saved;
  Ref<Step> step = runner.advance(claim.rank, visit.step.get(), *prompt, saves);
  if (behaviourOf(*step, graph_.observed(), claim.renaming) != edge.behaviour) return nullptr;
  if (saves) runner.save(claim.rank, *step);
  // The states that are not searched would have sent these, and promises depend on knowing so.
  for (const Action& action : step->actions) {
    const auto* sending = std::get_if<action::Sends>(&action);
    if (sending == nullptr || claim.renaming.kind == Renaming::Kind::None) continue;
    const Send& send = sending->operation;
    context_.sends.add(send.destination, {send.context, claim.rank, send.tag});
  }
  return step;
}

bool Likeness::tryNextEdge(const Claim& claim) {
  Visit& visit = visits_.back();
  const StepGraph::Edge edge = graph_.node(visit.model).edges[visit.nextEdge];
  const std::uint32_t taken = edge.prompt == StepGraph::kSameState ? 0 : 1;
  const std::uint32_t steps = visit.steps - taken;
  Pair& pair = pairs_[visit.pair];
  const bool isNew = visit.nextEdge == pair.children.size();
  if (isNew || !holds(pair.children[visit.nextEdge], steps)) {
    const Ref<Step> step = follow(claim, visit, edge);
    if (!step) return false;
    if (isNew) pair.children.emplace_back();
    const PairId child = pair.children[visit.nextEdge] = pairFor(step->node, edge.target, claim.renaming);
    if (!holds(child, steps)) {
      if (pairs_[child].status == Pair::Status::Differs) return false;
      // Where the model goes in a circle the search took it for endless, so this state must go in one too.
      if (graph_.node(edge.target).openVisits == kMostLaps && pairs_[child].status != Pair::Status::Open)
        return false;
      open(claim, child, step, edge.target, steps);
      return true;
    }
  }
  restOn(visit, pair.children[visit.nextEdge]);
  return true;
}

void Likeness::restOn(Visit& visit, PairId child) {
  const bool moves = graph_.node(visit.model).edges[visit.nextEdge++].prompt != StepGraph::kSameState;
  if (child == kAlike) return;
  Pair& pair = pairs_[child];
  visit.reach = std::min(visit.reach, pair.steps + (moves ? 1 : 0));
  if (std::ranges::find(pair.parents, visit.pair) == pair.parents.end()) pair.parents.push_back(visit.pair);
}

void Likeness::close(const Claim& claim) {
  const Visit visit = std::move(visits_.back());
  visits_.pop_back();
  Pair& pair = pairs_[visit.pair];
  StepGraph::Node& model = graph_.node(visit.model);
  --model.openVisits;
  pair.status = Pair::Status::Holds;
  pair.steps = visit.reach;
  if (!std::exchange(pair.watches, true)) pair.nextWatcher = std::exchange(model.firstWatcher, visit.pair);
  if (visit.steps > 0 && model.edges.size() > visit.edges) graph_.grown.push_back(visit.model);
  // A state that has had several answers tends to get more.
  if (pair.kept == kNone && visit.edges > 1 && kept_.size() < kMostKept &&
      context_.runner.isSmall(claim.rank)) {
    pair.kept = kept_.size();
    kept_.push_back({{claim.rank, visit.step.get(), visit.model, claim.renaming}, visit.step});
  }
  if (!visits_.empty()) restOn(visits_.back(), visit.pair);
}

void Likeness::abandon(Pair::Status status) {
  for (const Visit& visit : visits_) {
    --graph_.node(visit.model).openVisits;
    pairs_[visit.pair].status = Pair::Status::Holds;
  }
  for (const Visit& visit : visits_) doubt(visit.pair);
  for (const Visit& visit : visits_) pairs_[visit.pair].status = status;
  visits_.clear();
}

void Likeness::doubt(PairId id) {
  for (doubted_.push_back(id); !doubted_.empty();) {
    Pair& pair = pairs_[doubted_.back()];
    doubted_.pop_back();
    if (pair.status != Pair::Status::Holds) continue;
    pair.status = Pair::Status::Unsure;
    doubted_.insert(doubted_.end(), pair.parents.begin(), pair.parents.end());
    pair.parents.clear();
  }
}

// Tries the new edges of a pair's model. Returns whether all that rests on the pair still holds.
bool Likeness::extend(PairId id, std::uint32_t steps) {
  Pair& pair = pairs_[id];
  if (pair.status != Pair::Status::Holds) return true;
  if (pair.kept == kNone || context_.runner.effort() >= effortAtEnd_) return false;
  const Claim claim = kept_[pair.kept].claim;
  const std::uint32_t before = pair.steps;
  open(claim, id, claim.step, claim.model, before == kForEver ? steps : before);
  visits_.back().nextEdge = pair.children.size();
  visits_.back().reach = before;
  return !verify(claim) || pair.steps >= before;
}

void Likeness::followGrowth(std::uint32_t steps) {
  while (!graph_.grown.empty()) {
    StepGraph::Node& model = graph_.node(graph_.grown.back());
    graph_.grown.pop_back();
    watchers_.clear();
    for (PairId id = std::exchange(model.firstWatcher, kNone); id != kNone; id = pairs_[id].nextWatcher)
      watchers_.push_back(id);
    for (const PairId id : watchers_) pairs_[id].watches = false;
    for (const PairId id : watchers_) {
      if (!extend(id, steps)) doubt(id);
    }
  }
}

}  // namespace mpisim
