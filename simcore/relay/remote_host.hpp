// What the hosts whose ranks are in other processes have in common.
#pragma once

#include "simcore/relay/call_player.hpp"
#include "simcore/relay/directory.hpp"
#include "simcore/relay/rank_link.hpp"

namespace mpisim::relay {

struct RemoteHostOptions {
  std::uint64_t spinLimit = 0;
  std::uint64_t sendsAheadBelow = 0;  // as in Setup
  void (*whileWaiting)() = nullptr;
  std::size_t (*engineMemory)() = nullptr;
};

class RemoteHost : public RankHost {
 public:
  void suspend() final { __builtin_trap(); }
  int exitStatus() const final { return player_.ending().status; }
  Finding crash() const final { return player_.ending().crash; }
  bool staysInPlace(Bytes /*memory*/) const final { return false; }
  bool seal() final {
    this_rank::sealed = true;
    return !this_rank::mapsRealFile;
  }
  bool survivesFork() const final { return false; }
  std::uint64_t takeInstructions() final { return takeWork().instructions; }
  void setCore(RankId rank, const Core& core) final { player_.setCore(rank, core); }
  Work takeWork() final { return player_.takeWork(); }
  std::size_t engineMemory() const final { return engineMemory_(); }

  // Adds what only the host can know. Throws Refusal if that leaves no verdict.
  virtual void conclude(Outcome& /*outcome*/) {}

 protected:
  RemoteHost(const Job& job, const RemoteHostOptions& options)
      : linkOptions_{job.rankCommand,
                     {.ranks = job.ranks,
                      .exploring = job.mode != Mode::Run,
                      .underDebugger = job.underDebugger,
                      .mayNeedProcesses = job.mayNeedProcesses,
                      .worksAhead = job.hosting == Hosting::Parallel,
                      .sendsAheadBelow = options.sendsAheadBelow,
                      .spinLimit = options.spinLimit,
                      .memoryLimit = job.memoryLimit},
                     directory_,
                     options.whileWaiting},
        player_(job.ranks),
        engineMemory_(options.engineMemory) {
    this_rank::scrubbing = job.mode != Mode::Run;
  }

  Directory directory_;
  const LinkOptions linkOptions_;
  CallPlayer player_;

 private:
  std::size_t (*engineMemory_)();
};

// Each rank is a process, started by the job's command.
std::unique_ptr<RemoteHost> makeProcessHost(const Job& job, const RemoteHostOptions& options);
// All ranks are fibers of one process, which cannot reach the engine's memory.
std::unique_ptr<RemoteHost> makeWalledHost(const Job& job, const RemoteHostOptions& options);
// For `run`: a walled process for each rank, of which `job.search.jobs` may compute at once.
std::unique_ptr<RemoteHost> makeParallelHost(const Job& job, const RemoteHostOptions& options);

}  // namespace mpisim::relay
