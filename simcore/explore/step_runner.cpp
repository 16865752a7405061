#include "simcore/explore/step_runner.hpp"

#include <bit>

#include "simcore/explore/merging/step_graph.hpp"

namespace mpisim {
namespace {

constexpr std::size_t kCheapToSave = 256U << 10U;
constexpr std::uint64_t kCostlyEffort = 40;
constexpr std::uint64_t kBytesPerEffort = 8192;

}  // namespace

StepRunner::StepRunner(const Job& job, RankHost& host, Heartbeat& heartbeat)
    : host_(host), heartbeat_(&heartbeat), recorder_(job, host), loaded_(job.ranks) {
  for (RankId rank = 0; rank < job.ranks; ++rank) host.reset(rank);
}

void StepRunner::learnInto(StepGraph* graph) {
  if (std::exchange(graph_, graph) != graph && graph != nullptr) forgetSteps();
}

void StepRunner::letReceivesForget(const std::set<Address>* except) {
  const std::size_t count = except != nullptr ? except->size() : 0;
  if (std::exchange(recorder_.recalledSites, except) != except ||
      std::exchange(recalledSites_, count) != count)
    forgetSteps();
}

void StepRunner::seal(Prompt& prompt, Seconds time) const {
  prompt.time = time;
  if (clockIsRead_ && time != 0) prompt.content.add(std::bit_cast<std::uint64_t>(time));
  prompt.seal();
}

Ref<Step> StepRunner::advance(RankId rank, Step* from, const Prompt& prompt, bool keep) {
  ++effort_;
  ++steps_;
  const bool isSaved = from != nullptr && from->after;
  Fingerprint key;
  if (isSaved) {
    key = Fingerprint(from->state).add(prompt.fingerprint);
    if (Ref<Step> step = memory_.recall(key)) return step;
  }

  const std::uint64_t effortBefore = effort_;
  load(rank, from);
  Ref<Step> step = loaded_[rank].step = recorder_.record(rank, from, prompt, *heartbeat_);
  effort_ += 1 + step->cost / kInstructionsPerEffort;
  // The first step to read the clock was asked for without the time.
  const bool holdsAgain = !step->readsClock || std::exchange(clockIsRead_, true);
  if (!holdsAgain) forgetSteps();
  if (isSaved && keep && isSmall(rank)) save(rank, *step);
  const bool isRepeat =
      graph_ != nullptr && from != nullptr && from->node != 0 && graph_->add(from->node, prompt, *step);
  if (graph_ != nullptr && step->block->isFinal()) step->node = StepGraph::kEnd;
  if (!isSaved || !holdsAgain) return step;
  if (step->after || step->block->isFinal()) {
    memory_.remember(key, step, isRepeat || effort_ - effortBefore > kCostlyEffort);
  } else {
    step->cause = key;
    step->era = era_;
  }
  return step;
}

Ref<Step> StepRunner::miss(RankId rank, Step& from, Seconds time, const Patience& patience) {
  save(rank, from);
  Prompt prompt{.patience = patience, .content = Fingerprint::of(std::as_bytes(patience.keys))};
  if (!patience.keys.empty())
    prompt.content.add({patience.mostMisses, patience.mostCost})
        .add(std::bit_cast<std::uint64_t>(patience.until));
  seal(prompt, time);
  Ref<Step> step = advance(rank, &from, prompt, true);
  save(rank, *step);
  return step;
}

bool StepRunner::isSmall(RankId rank) const { return host_.stateSize(rank) <= kCheapToSave; }

void StepRunner::save(RankId rank, Step& step) {
  if (step.after || step.block->isFinal()) return;
  effort_ += 1 + host_.stateSize(rank) / kBytesPerEffort;
  step.after = loaded_[rank].latest = host_.save(rank, loaded_[rank].latest.get());
  step.state = Fingerprint(step.after->fingerprint)
                   .add({static_cast<std::uint64_t>(rank), std::bit_cast<std::uint64_t>(step.ownTime)});
  if (graph_ != nullptr) graph_->name(step);
  if (step.era == era_) memory_.remember(step.cause, &step, false);
}

void StepRunner::load(RankId rank, Step* step) {
  Loaded& loaded = loaded_[rank];
  if (loaded.step == step) return;
  if (step == nullptr) {
    host_.reset(rank);
  } else if (!loaded.step || !loaded.step->after ||
             loaded.step->after->fingerprint != step->after->fingerprint) {
    host_.restore(rank, *step->after);
    loaded.latest = step->after;
    effort_ += 1 + host_.stateSize(rank) / kBytesPerEffort;
  }
  loaded.step = step;
}

}  // namespace mpisim
