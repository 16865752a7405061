// The RankHost behind startFiberHost: it starts, switches and ends ranks.
#pragma once

#include <cerrno>

#include "simcore/ranks/crash.hpp"
#include "simcore/ranks/metering.hpp"
#include "simcore/ranks/rank_memory.hpp"
#include "simcore/ranks/residence.hpp"

namespace mpisim {

class Fibers final : public RankHost, public Residence {
 public:
  Fibers(const ProgramLayout& layout, const FiberHostOptions& options);

  Stop resume(RankId rank) override;
  void resumeInTurn(RankId first, TurnOrder& order) override;
  void suspend() override;
  int exitStatus() const override { return status_; }
  Finding crash() const override { return findingFor(crash_); }
  void reset(RankId rank) override;
  Ref<Snapshot> save(RankId rank, const Snapshot* previous) override;
  void restore(RankId rank, const Snapshot& saved) override;
  std::size_t stateSize(RankId rank) const override;
  std::string describeCall(RankId rank, std::optional<RequestId> request) override;
  std::vector<ThreadStatus> threadsOf(RankId rank) override;
  std::optional<Thrown> exceptionOf(RankId rank) override;
  bool seal() override;
  std::vector<Address> backtrace(RankId rank) override;
  Address siteOf(RankId rank) override { return memory_.layout().firstInUserCode(backtrace(rank)); }
  bool staysInPlace(Bytes memory) const override;
  std::uint64_t takeInstructions() override;
  void setCore(RankId rank, const Core& core) override;
  Work takeWork() override;
  std::size_t engineMemory() const override;

  this_rank::Region regionAround(Address address) override { return memory_.regionAround(current, address); }
  Range wholeStack() override { return memory_.stacks().whole(running_); }
  Address stackFloor() override { return running_ < 0 ? ~Address{} : memory_.stacks().floor(running_); }
  std::vector<Address> ownBacktrace() override;
  void exitRank(int status) override;
  void crashRank(CrashCause cause, int signal, std::string_view detail,
                 const this_rank::Region& block) override;

  RankMemory& memory() { return memory_; }
  // -1 while only the engine runs.
  RankId running() const { return running_; }
  // Changes whenever a rank is resumed.
  std::uint64_t turn() const { return turn_; }
  // Without what the instruction counter holds.
  std::uint64_t executedThisTurn() const { return executedThisTurn_; }

  // Of the running rank, which a signal has interrupted; nothing if that means reading more than `mostBytes`.
  std::optional<Fingerprint> printMemory(Address stackPointer, std::size_t mostBytes);

  // For a rank that fails without a signal.
  void noteQuietFault() const;
  [[noreturn]] void endRunningRank(Stop stop, int status);
  [[noreturn]] void crashRunningRank(CrashCause cause, int signal, std::string_view detail = {},
                                     const this_rank::Region& block = {});
  [[noreturn]] void dieOf(int signal) const;

  enum class Life : std::uint8_t { Unborn, Alive, Over };

 private:
  struct Fiber {
    std::array<RankId, 2> successors{};  // which ran next, the last two times
    Life life = Life::Unborn;
    Meter meter;
  };

  void prefetchSuccessor(RankId rank);
  void prefetchAmongMany(RankId rank);
  Stop takeTurn(RankId rank);
  void leaveForEngine();
  void prepareStart(RankId rank);
  void prepareExploredTurn(RankId rank);
  void bury(RankId rank);
  void collectInstructions();
  // Calls `read` with the rank's memory in place.
  template <class Read>
  auto lookInto(RankId rank, Read read);

  RankId running_ = -1;
  RankId lastResumed_ = 0;
  RankId lastStride_ = 0;
  Stop stop_ = Stop::Suspended;
  bool exploring_;
  Address engineStack_ = 0;
  Address rankStack_ = 0;
  int* errno_ = &errno;
  std::uint64_t turn_ = 0;
  std::uint64_t executedThisTurn_ = 0;
  std::uint64_t takenThisTurn_ = 0;
  std::vector<Fiber> fibers_;
  RankMemory memory_;
  const FiberHostOptions options_;
  RankId lastBuried_ = -1;
  int status_ = 0;
  Crash crash_;
};

// The one of this process.
inline Fibers* fibers = nullptr;

}  // namespace mpisim
