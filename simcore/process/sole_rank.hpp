// The one rank that this process is a part of.
#pragma once

#include "simcore/process/past.hpp"
#include "simcore/process/python_frames.hpp"
#include "simcore/process/site_table.hpp"
#include "simcore/ranks/metering.hpp"
#include "simcore/ranks/program_layout.hpp"
#include "simcore/ranks/residence.hpp"
#include "simcore/relay/relayed_engine.hpp"

namespace mpisim::own_process {

class SoleRank final : RankSeat, public Residence, public relay::RelayedEngine {
 public:
  SoleRank(relay::Channel& channel, const ProgramLayout& layout);

  void suspend() override;
  std::uint64_t takeInstructions() override;
  void setCore(RankId rank, const Core& core) override;
  Work takeWork() override;
  std::string describeCall(RankId rank, std::optional<RequestId> request) override;
  std::vector<Address> backtrace(RankId rank) override;
  Address siteOf(RankId rank) override;
  std::vector<ThreadStatus> threadsOf(RankId rank) override;
  std::optional<Thrown> exceptionOf(RankId rank) override;

  this_rank::Region regionAround(Address address) override;
  Range wholeStack() override { return stack_; }
  Address stackFloor() override;
  std::vector<Address> ownBacktrace() override;
  Address siteFor(Address address) override { return sites_.siteFor(address); }
  Address addressOfSite(Address site) override { return sites_.addressOf(site); }
  Address siteOfCall(Address returnAddress) override;
  void exitRank(int status) override;
  void crashRank(CrashCause cause, int signal, std::string_view detail,
                 const this_rank::Region& block) override;

  [[noreturn]] void endWith(const relay::Ending& ending);
  void noteWhereabouts() override;
  void prepareFork();
  void becomeChild();
  // Of a rank that a signal has interrupted.
  std::optional<Fingerprint> printInterrupted(Address stackPointer);

  const relay::Setup& setup() const { return setup_; }
  unsigned serialNumber() const { return serialNumber_; }
  bool speaksForRank() const;
  // A checker of memory has state of its own, and takes offence at a look below the stack pointer.
  bool isUnderChecker() const { return isUnderChecker_; }
  // Null unless the program is that interpreter.
  PythonFrames* python() const { return python_.get(); }
  std::uint64_t turn() const { return turn_; }
  std::uint64_t executedThisTurn() const { return executedThisTurn_; }

 private:
  [[gnu::noinline]] void awaitNextTurn();
  void noteScriptSite(Address site);
  std::optional<Fingerprint> printMemory(bool withoutTallies) override;
  relay::Copy leaveCopy() override;
  relay::Copy takeUp(std::uint64_t image) override;
  int shareStart(const std::vector<int>& lenders) override;
  std::optional<Fingerprint> printFrom(Address stackPointer, bool hasJustKept);
  std::optional<OpenFiles> filesIfSelfContained();

  const relay::Setup setup_;
  const ProgramLayout& layout_;
  std::unique_ptr<PythonFrames> python_;
  std::unique_ptr<RankHeap> ownProgramHeap_;
  std::unique_ptr<RankHeap> ownShimHeap_;
  Range stack_;
  SiteTable sites_{link};
  Past* past_ = nullptr;                             // made when it is first needed
  Address scriptSite_ = 0;                           // where the script last stood
  std::map<std::uint64_t, Address> sitesOfThreads_;  // likewise

  bool isUnderChecker_;
  bool isFirst_;  // its parent is the engine
  unsigned serialNumber_ = 0;
  int speaker_ = 0;  // the id of this process, if it speaks for the rank
  Address suspendedAt_ = 0;
  std::uint64_t turn_ = 0;
  bool hasJustKept_ = false;  // and has not run since
  std::optional<OpenFiles> filesKept_;
  std::uint64_t executedThisTurn_ = 0;
  Meter meter_;
};

inline SoleRank* soleRank = nullptr;

}  // namespace mpisim::own_process
