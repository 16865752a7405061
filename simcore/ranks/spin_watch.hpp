// Stops a rank that never calls MPI again.
//
// A timer looks in from time to time. A rank that has been running for long is stepped through a few
// instructions; if it comes back to the same registers and memory, its loop is proved endless. Stepping
// also finds the head of the loop, so that the reported line does not depend on when the timer fired.
#pragma once

#include <functional>
#include <optional>

#include "simcore/ranks/crash.hpp"
#include "simcore/ranks/program_layout.hpp"

namespace mpisim {

class SpinWatch {
 public:
  // The fingerprint of the running rank's memory, unless that means reading more than `mostBytes`.
  using MemoryPrinter =
      std::function<std::optional<Fingerprint>(Address stackPointer, std::size_t mostBytes)>;

  SpinWatch(const ProgramLayout& layout, MemoryPrinter printMemory)
      : layout_(layout), printMemory_(std::move(printMemory)) {}

  // `turn` changes whenever a rank is resumed.
  void tick(machine::Interrupted rank, std::uint64_t turn, bool overBudget);
  bool stepping() const { return phase_ != Phase::Idle; }
  // After each step. With a result, the rank stands at the instruction to report.
  std::optional<CrashCause> step(machine::Interrupted rank, std::uint64_t turn);

 private:
  enum class Phase : std::uint8_t { Idle, SeekingRepeat, ConfirmingRepeat, Surveying, GoingToHead };
  struct Spot {
    Address stackPointer = 0;
    Address instruction = 0;
    Address frame = 0;
  };

  void begin(Phase phase);
  std::optional<CrashCause> judgeStep(machine::Interrupted rank, std::uint64_t turn);
  void considerAsHead(machine::Interrupted rank);
  void seekProof(machine::Interrupted rank);

  const ProgramLayout& layout_;
  MemoryPrinter printMemory_;
  std::uint64_t turn_ = 0;
  std::uint64_t ticks_ = 0;
  std::uint64_t counted_ = 0;  // instructions, at the last tick
  Phase phase_ = Phase::Idle;
  unsigned steps_ = 0;
  CrashCause verdict_ = CrashCause::ProvenEndless;
  Fingerprint registers_;
  std::optional<Fingerprint> memory_;
  Spot head_;
};

}  // namespace mpisim
