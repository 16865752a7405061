#include "simcore/explore/step_runner.hpp"

#include <bit>

namespace mpisim {
namespace {

constexpr std::size_t kCheapToSave = 256U << 10U;
constexpr std::uint64_t kCostlyEffort = 12;
constexpr std::uint64_t kInstructionsPerEffort = 20'000;

}  // namespace

Ref<Step> StepRunner::advance(RankId rank, Step* from, RankTime time, const Prompt& prompt, bool keep) {
  ++effort_;
  if (from == nullptr || !from->after) return execute(rank, from, time, prompt);

  // A step that read the clock holds for that time only.
  Fingerprint key = from->after->fingerprint;
  key.add({prompt.fingerprint.low + rank, prompt.fingerprint.high});
  const auto timedKey = [&] { return Fingerprint(key).add(std::bit_cast<Fingerprint>(time)); };
  if (!memory_) memory_ = std::make_unique<StepMemory>();
  Ref<Step> step = memory_->recall(key);
  if (step && step->readsClock) step = memory_->recall(timedKey());
  if (step) return step;

  const std::uint64_t effortBefore = effort_;
  step = execute(rank, from, time, prompt);
  if (keep && host_.stateSize(rank) <= kCheapToSave) save(rank, *step);
  if (step->after || step->block->isFinal()) {
    const bool wasCostly = effort_ - effortBefore > kCostlyEffort;
    memory_->remember(key, step, wasCostly);
    if (step->readsClock) memory_->remember(timedKey(), step, wasCostly);
  }
  return step;
}

void StepRunner::save(RankId rank, Step& step) {
  if (step.after || step.block->isFinal()) return;
  effort_ += host_.stateSize(rank) / kCheapToSave * 16;
  step.after = loaded_[rank].latest = host_.save(rank, loaded_[rank].latest.get());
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
  }
  loaded.step = step;
}

Ref<Step> StepRunner::execute(RankId rank, Step* from, RankTime time, const Prompt& prompt) {
  load(rank, from);
  Ref<Step> step = loaded_[rank].step = recorder_.record(rank, from, time, prompt, *heartbeat_);
  effort_ += 4 + step->cost / kInstructionsPerEffort;
  return step;
}

Ref<Step> StepRunner::miss(RankId rank, Step& from, RankTime time, const Patience& patience) {
  save(rank, from);
  Prompt prompt{Fingerprint::of(std::as_bytes(patience.keys)), {}, patience};
  if (!patience.keys.empty())
    prompt.fingerprint.add({patience.mostMisses, patience.mostCost})
        .add(std::bit_cast<std::uint64_t>(patience.until));
  Ref<Step> step = advance(rank, &from, time, prompt, true);
  save(rank, *step);
  return step;
}

}  // namespace mpisim
