#include "simcore/computing/sample.hpp"

#include <algorithm>

#include "simcore/computing/modelled_addresses.hpp"
#include "simcore/computing/pipeline.hpp"

namespace mpisim {
namespace {

class Replay {
 public:
  [[gnu::flatten]] Replayed run(std::span<const TracedStep> trace, const Core& core,
                                const ResidentMemory& resident, BranchPredictor* trained) {
    trace_ = trace.data();
    left_ = trace.size();
    caches_.begin(core, resident);
    predictor_ = trained != nullptr ? trained : &untrained_;
    if (trained == nullptr) untrained_.forget();
    pipeline_.begin(core);
    const std::size_t timed = std::max(left_ / 3, std::min<std::size_t>(left_ / 2, 1000));
    follow<false>(timed);
    follow<true>(timed - std::min<std::size_t>(timed / 4, 300));
    const Work before = pipeline_.soFar();
    follow<true>(0);
    const Work after = pipeline_.soFar();
    const Ticks ticks = after.ticks - before.ticks;
    const Ticks stalled = std::clamp<Ticks>(after.stalled - before.stalled, 0, ticks);
    return {{after.instructions - before.instructions, ticks, stalled},
            caches_.firstUses(),
            caches_.wereScattered()};
  }

 private:
  bool atAddress() const { return left_ > 0 && !trace_[left_ - 1].isBlock(); }

  template <bool kTimed>
  void follow(std::size_t until) {
    // A sample may begin and end within a block.
    while (atAddress()) --left_;
    while (left_ > until) {
      const BlockCode& block = *trace_[--left_].block();
      for (const MicroOperation& operation : block.operations()) {
        std::uint64_t address = operation.isTraced() && atAddress() ? trace_[--left_].address() : 0;
        Transfer transfer;
        if (address != 0 && modelledAddresses.contains(address)) {
          transfer = caches_.access<kTimed>(address >> Core::kLineBits, operation.stores());
        } else {
          address = 0;
        }
        if (kTimed) pipeline_.execute(operation, address, transfer);
      }
      while (atAddress()) --left_;
      if (left_ > 0) leave<kTimed>(block, *trace_[left_ - 1].block());
    }
  }

  template <bool kTimed>
  void leave(const BlockCode& block, const BlockCode& next) {
    const MicroOperation::Unit last = block.operations().back().unit;
    const bool guessed = last == MicroOperation::Branch || last == MicroOperation::ComputedJump;
    if (guessed && !predictor_->learn(block, next) && kTimed) pipeline_.mispredict();
    if (kTimed && &next != block.following()) pipeline_.jump();
  }

  const TracedStep* trace_ = nullptr;
  std::size_t left_ = 0;
  Pipeline pipeline_;
  BranchPredictor* predictor_ = nullptr;
  BranchPredictor untrained_;
  SampleCaches caches_;
};

// Ranks that take turns on one stack begin with the very same samples, and there can be a million of them.
class FirstSamples {
 public:
  struct Sample {
    std::vector<TracedStep> trace;
    Core core;
    std::uint64_t bytesInUse = 0;
    Replayed replayed;
    std::vector<Line> linesUsed;
  };

  Sample& placeFor(std::span<const TracedStep> trace) {
    const auto block = std::ranges::find_if(trace, &TracedStep::isBlock);
    const std::size_t number = block != trace.end() ? block->block()->number : 0;
    return samples_[(number + trace.size()) % samples_.size()];
  }

 private:
  std::array<Sample, 61> samples_;
};

}  // namespace

Replayed replaySample(std::span<const TracedStep> trace, const Core& core, const ResidentMemory& resident,
                      BranchPredictor* trained) {
  // Nothing in it outlasts a sample, so all threads can share it.
  static constinit Replay replay;
  const std::optional<std::uint64_t> bytesInUse = resident.bytesIfUnused();
  if (!bytesInUse || trained != nullptr) return replay.run(trace, core, resident, trained);

  static auto& firstSamples = *new FirstSamples;
  FirstSamples::Sample& known = firstSamples.placeFor(trace);
  if (known.bytesInUse != *bytesInUse || known.core != core || !std::ranges::equal(known.trace, trace)) {
    known.replayed = replay.run(trace, core, resident, nullptr);
    known.trace.assign(trace.begin(), trace.end());
    known.core = core;
    known.bytesInUse = *bytesInUse;
    known.linesUsed.assign(known.replayed.linesUsed.begin(), known.replayed.linesUsed.end());
    known.replayed.linesUsed = known.linesUsed;
  }
  return known.replayed;
}

}  // namespace mpisim
