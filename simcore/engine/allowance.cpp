#include "simcore/engine/allowance.hpp"

#include <algorithm>

namespace mpisim {
namespace {

// More work than this on the plain machine earns the others no more.
constexpr std::uint64_t kMostWorkThatCounts = 300'000;
// More ranks than this show little that fewer do not, so they get only what is in proportion.
constexpr int kFewRanks = 32;
constexpr std::uint64_t kLoadForWholeExecutions = 120'000;
// Nearly every program meets the machines of the first kind.
constexpr std::uint64_t kLeastLoadOfACommonMachine = 1500;
constexpr std::uint64_t kLeastLoadOfARareMachine = 20'000;

bool isCommon(Variation variation) {
  return variation == Variation::OtherUnsetMemory || variation == Variation::SkewedClocks ||
         variation == Variation::OtherReductionOrder;
}

}  // namespace

Allowance::Allowance(int ranks, const Outcome& plain, const Heartbeat& heartbeat)
    : heartbeat_(heartbeat),
      plainComputed_(heartbeat.computed),
      manyRanks_(ranks > kFewRanks),
      longRun_(plain.schedules <= 1 && loadOf(plain.work, plainComputed_) > kMostLoadToCompare),
      plainWork_(std::min(plain.work, kMostWorkThatCounts)),
      loadForWholeExecutions_(manyRanks_ ? 0 : kLoadForWholeExecutions) {}

bool Allowance::isOverdrawn() const {
  const std::uint64_t limit = longRun_ ? loadOf(0, plainComputed_) / 2 : 3 * kMostLoadToCompare;
  return loadOf(0, heartbeat_.computed - plainComputed_) > std::max(limit, kLoadForWholeExecutions);
}

std::uint64_t Allowance::loadToCompare() const {
  if (manyRanks_) return plainWork_ / 16 + 1;
  return longRun_ ? kMostLoadToCompare / 8 : kMostLoadToCompare;
}

void Allowance::measure(const Transcript& natural) {
  naturalIsWhole_ = natural.whole;
  naturalWork_ = std::max<std::uint64_t>(natural.work, 1);
  naturalLoad_ = std::max(natural.load, naturalWork_);
}

bool Allowance::grantsWholeExecution() {
  if (!naturalIsWhole_ || naturalLoad_ > loadForWholeExecutions_) return false;
  loadForWholeExecutions_ -= naturalLoad_;
  return true;
}

std::uint64_t Allowance::budgetFor(const MachineRow& row, std::size_t machines) {
  const Variation variation = row.machine.variation;
  const std::uint64_t leastLoad = isCommon(variation) ? kLeastLoadOfACommonMachine : kLeastLoadOfARareMachine;
  const std::uint64_t budget =
      std::max({plainWork_ / 5 / machines, leastLoad * naturalWork_ / naturalLoad_, std::uint64_t{1}});
  // With other fills, the natural schedule has been run already.
  const bool needsMore = budget < budgetOfOneExecution() && variation != Variation::OtherUnsetMemory;
  return needsMore && grantsWholeExecution() ? budgetOfOneExecution() : budget;
}

}  // namespace mpisim
