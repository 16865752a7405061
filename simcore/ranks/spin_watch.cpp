#include "simcore/ranks/spin_watch.hpp"

#include <bit>
#include <utility>

#include "simcore/ranks/rank_threads.hpp"

#include "simcore/ranks/metering.hpp"
#include "simcore/ranks/unwinding.hpp"

namespace mpisim {
namespace {

constexpr std::uint64_t kFirstProofTick = 4;
constexpr unsigned kProofSteps = 1000;
constexpr unsigned kSurveySteps = 20000;
// Keeps hashing to a few percent of the time that the rank has been running.
constexpr std::size_t kBytesHashedPerTick = 16 * kMiB;

}  // namespace

void SpinWatch::tick(machine::Interrupted rank, std::uint64_t turn, bool overBudget) {
  if (turn != turn_) {
    turn_ = turn;
    ticks_ = 0;
    phase_ = Phase::Idle;
  }
  if (stepping()) return;
  // The processor model cannot be abandoned half way through a hook.
  if (overBudget && metering.core() != nullptr && mpisimCode().contains(rank.instruction())) return;
  // Counted code lets the rank's other threads run, and they may end its loop.
  const bool isCounted = std::exchange(counted_, rank.instructionsCounted()) != rank.instructionsCounted();
  ticks_ = isCounted && this_rank::threads.sharing != nullptr ? 0 : ticks_ + 1;
  head_ = {};
  if (overBudget) {
    verdict_ = CrashCause::OverBudget;
    begin(Phase::Surveying);
  } else if (ticks_ >= kFirstProofTick && std::has_single_bit(ticks_)) {
    verdict_ = CrashCause::ProvenEndless;
    begin(Phase::SeekingRepeat);
  }
  rank.setStepping(stepping());
}

void SpinWatch::begin(Phase phase) {
  phase_ = phase;
  steps_ = 0;
  // The verdict is in, and a sample would move the loop into its other copy.
  if (phase == Phase::Surveying || phase == Phase::GoingToHead) metering.abandon();
}

// The head is the first instruction of the outermost function that takes part in the loop.
void SpinWatch::considerAsHead(machine::Interrupted rank) {
  Spot spot{rank.stackPointer(), rank.instruction()};
  if (!layout_.isUserCode(spot.instruction) || spot.stackPointer < head_.stackPointer) return;
  // Where a call pushes nothing, a function may share its caller's stack pointer.
  if (!machine::kRecordEndsFrame) spot.frame = frameOfInterruptedFunction();
  if (std::tie(spot.stackPointer, spot.frame, head_.instruction) >
      std::tie(head_.stackPointer, head_.frame, spot.instruction))
    head_ = spot;
}

void SpinWatch::seekProof(machine::Interrupted rank) {
  // Inside mpisim, the rank may read or change state that is not its own, such as its clock.
  if (steps_ > kProofSteps || mpisimCode().contains(rank.instruction())) return begin(Phase::Idle);
  if (phase_ == Phase::SeekingRepeat && steps_ == 1) {
    registers_ = rank.fingerprint();
    return;
  }
  if (rank.fingerprint() != registers_) return;

  const std::optional<Fingerprint> memory = printMemory_(rank.stackPointer(), ticks_ * kBytesHashedPerTick);
  if (phase_ == Phase::SeekingRepeat) {
    memory_ = memory;
    begin(memory ? Phase::ConfirmingRepeat : Phase::Idle);
  } else {
    begin(memory == memory_ ? Phase::GoingToHead : Phase::Idle);
  }
}

std::optional<CrashCause> SpinWatch::step(machine::Interrupted rank, std::uint64_t turn) {
  const std::optional<CrashCause> verdict = judgeStep(rank, turn);
  rank.setStepping(stepping());
  return verdict;
}

std::optional<CrashCause> SpinWatch::judgeStep(machine::Interrupted rank, std::uint64_t turn) {
  if (turn != turn_ || !stepping()) {
    begin(Phase::Idle);
    return std::nullopt;
  }
  ++steps_;
  if (phase_ == Phase::GoingToHead) {
    const bool arrived = rank.instruction() == head_.instruction && rank.stackPointer() == head_.stackPointer;
    const bool lost = steps_ > kSurveySteps && layout_.isUserCode(rank.instruction());
    if (!arrived && !lost) return std::nullopt;
    begin(Phase::Idle);
    if (verdict_ == CrashCause::ProvenEndless && this_rank::threads.sharing != nullptr) {
      abandonJob(
          "a thread waits in a loop that makes no call, in code that mpisim's compilers did not build, where "
          "mpisim cannot let the other threads run; sleep or yield in that loop, or wait for a lock or an "
          "event");
    }
    return verdict_;
  }
  considerAsHead(rank);
  if (phase_ != Phase::Surveying) {
    seekProof(rank);
  } else if (steps_ == kSurveySteps) {
    begin(Phase::GoingToHead);
  }
  return std::nullopt;
}

}  // namespace mpisim
