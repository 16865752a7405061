#pragma once

#include <boost/context/detail/fcontext.hpp>

#include "simcore/ranks/rank_host.hpp"
#include "tests/core/random_program.hpp"

namespace mpisim::model {

// Runs a model program against the port. A snapshot's fingerprint is the rank's packed memory.
class ModelHost final : public RankHost {
 public:
  explicit ModelHost(const Program& program) : program_(program), ranks_(program.size()) {}

  Stop resume(RankId rank) override;
  void suspend() override;
  int exitStatus() const override { return 0; }
  Finding crash() const override { return {}; }
  void reset(RankId rank) override { ranks_[rank].state = {}; }
  Ref<Snapshot> save(RankId rank, const Snapshot* previous) override;
  void restore(RankId rank, const Snapshot& snapshot) override;
  std::size_t stateSize(RankId /*rank*/) const override { return 0; }
  std::string describeCall(RankId /*rank*/, std::optional<RequestId> /*request*/) override { return ""; }
  std::vector<Address> backtrace(RankId /*rank*/) override { return {}; }
  bool staysInPlace(Bytes /*memory*/) const override { return false; }
  std::uint64_t takeInstructions() override { return 0; }
  std::size_t engineMemory() const override { return 0; }

  Tuple memories() const {
    Tuple all{};
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) all[rank] = ranks_[rank].state.memory.packed();
    return all;
  }

  std::set<Tuple> outcomes;

 private:
  struct State {
    Memory memory;
    boost::context::detail::fcontext_t context = nullptr;
    std::array<std::uint8_t, kSlots> postedAt{};
  };
  struct Rank {
    State state;
    alignas(16) std::array<char, 1 << 16> stack;
  };
  struct Saved;

  static void start(boost::context::detail::transfer_t from);
  void interpret(RankId rank);
  void post(RankId rank, const Instruction& instruction);
  void wait(RankId rank, const Instruction& instruction);
  void finish(RankId rank);

  const Program& program_;
  std::vector<Rank> ranks_;
  boost::context::detail::fcontext_t engine_ = nullptr;
  bool exited_ = false;
};

}  // namespace mpisim::model
