#pragma once

#include "simcore/protocol/engine.hpp"
#include "tests/core/program.hpp"

namespace mpisim::model {

// For ranks that are state machines, and neither crash nor compute.
class StacklessHost : public RankHost {
 public:
  void suspend() override { std::abort(); }
  int exitStatus() const override { return 0; }
  Finding crash() const override { return {}; }
  std::size_t stateSize(RankId /*rank*/) const override { return 0; }
  std::string describeCall(RankId /*rank*/, std::optional<RequestId> /*request*/) override { return ""; }
  std::vector<Address> backtrace(RankId /*rank*/) override { return {}; }
  Address siteOf(RankId /*rank*/) override { return 0; }
  bool staysInPlace(Bytes /*memory*/) const override { return false; }
  std::uint64_t takeInstructions() override { return 0; }
  std::size_t engineMemory() const override { return 0; }
};

// Runs a model program as state machines, with no stacks, straight against the engine. A snapshot's
// fingerprint is the rank's packed memory.
class ModelHost final : public StacklessHost {
 public:
  explicit ModelHost(const Program& program) : program_(program), ranks_(program.size()) {}

  Stop resume(RankId rank) override;
  void reset(RankId rank) override { ranks_[rank] = {}; }
  Ref<Snapshot> save(RankId rank, const Snapshot* previous) override;
  void restore(RankId rank, const Snapshot& snapshot) override;

  Tuple memories() const;
  std::set<Tuple> outcomes;

 private:
  struct State {
    Memory memory;
    std::array<std::uint8_t, kSlots> postedAt{};
    std::int64_t file = 0;
    bool asked = false;  // the engine's reply is to the next instruction
  };
  struct Saved;

  Replied ask(RankId rank, const Instruction& instruction);
  Replied post(RankId rank, const Instruction& instruction);
  Replied useWindow(RankId rank, const Instruction& instruction);
  void takeReply(RankId rank, const Instruction& instruction);
  void takeCompletion(RankId rank, const Instruction& wait, const Completion& completion);

  const Program& program_;
  std::vector<State> ranks_;
};

}  // namespace mpisim::model
