// A rank that computes for long pauses at set points, where the engine turns to the others. Nothing can reach
// the rank there, so here it need not wait: it works ahead, and the engine takes its pauses in the usual
// order.
#include <algorithm>

#include "simcore/relay/core_sharing.hpp"
#include "simcore/relay/payoff.hpp"
#include "simcore/relay/walled_host.hpp"
#include "support/limits.hpp"

namespace mpisim::relay {
namespace {

// With all cores to use, several ranks share each: no core idles while a rank is woken, and ranks of unequal
// work end closer together.
int mostWorkingFor(int jobs) { return jobs >= availableCores() ? 4 * jobs : jobs; }

class ParallelHost final : public WalledHost {
 public:
  ParallelHost(const Job& job, const RemoteHostOptions& options)
      : WalledHost(job, options, job.ranks),
        mostWorking_(mostWorkingFor(job.search.jobs)),
        pausesTaken_(job.ranks),
        cores_(job.ranks, job.search.jobs),
        payoff_(processesOf(job.ranks)) {
    sigemptyset(&progress_);
    sigaddset(&progress_, kSignalOfProgress);
    sigprocmask(SIG_BLOCK, &progress_, nullptr);
  }

 private:
  std::vector<int> processesOf(int ranks) const {
    std::vector<int> processes(ranks);
    for (RankId rank = 0; rank < ranks; ++rank) processes[rank] = linkOf(rank).process();
    return processes;
  }

  bool takesOrders(RankId rank) const override { return !pausesTaken_[rank]; }

  Said exchange(RankId rank, const Writer& answer) override {
    Said said = pausesTaken_[rank] ? nextOfWork(rank) : exchangeOnFreeCore(rank, answer);
    if (said.goesOnWorking) {
      pausesTaken_[rank] = 0;
      working_.push_back(rank);
      cores_.noteWorkBegun(linkOf(rank).process());
      linkOf(rank).letWork(cores_.placesProcesses());
    }
    return said;
  }

  Said exchangeOnFreeCore(RankId rank, const Writer& answer) {
    if (payoff_.isWorthStartingAgain() && realChanges().canBeUndone()) throw StartAgain{Hosting::Fibers};
    await([&] { return std::ssize(working_) < mostWorking_; });
    cores_.prepareTurnOf(linkOf(rank).process());
    return WalledHost::exchange(rank, answer);
  }

  Said nextOfWork(RankId rank) {
    const Channel& channel = linkOf(rank).channel();
    std::uint32_t& taken = *pausesTaken_[rank];
    await([&] { return channel.workIsOver || channel.pauses > taken; });
    if (channel.pauses > taken) {
      Writer calls;
      Calls::write<&HostCalls::executed>(calls, channel.workBeforePauses.at(taken++));
      Calls::write<&Engine::pauseInWork>(calls);
      return {std::move(calls.bytes)};
    }
    pausesTaken_[rank].reset();
    forgetEndedWork();
    std::optional<Said> said = linkOf(rank).awaitCalls();
    if (!said) endLike(rank);
    return std::move(*said);
  }

  template <class Condition>
  void await(Condition holds) {
    constexpr timespec kBetweenLooks{.tv_nsec = 50'000'000};
    for (;;) {
      forgetEndedWork();
      if (holds()) return;
      cores_.balance();
      if (sigtimedwait(&progress_, nullptr, &kBetweenLooks) >= 0) continue;
      for (const RankId rank : working_) {
        if (!linkOf(rank).keepWaiting()) endLike(rank);
      }
    }
  }

  void forgetEndedWork() {
    std::erase_if(working_, [&](RankId rank) {
      if (!linkOf(rank).channel().workIsOver) return false;
      cores_.noteWorkEnded(linkOf(rank).process());
      return true;
    });
  }

  int mostWorking_;
  std::vector<std::optional<std::uint32_t>> pausesTaken_;  // of the ranks that are ahead of the engine
  std::vector<RankId> working_;                            // those of them that are using a core
  sigset_t progress_{};
  CoreSharing cores_;
  Payoff payoff_;
};

}  // namespace

std::unique_ptr<RemoteHost> makeParallelHost(const Job& job, const RemoteHostOptions& options) {
  return std::make_unique<ParallelHost>(job, options);
}

}  // namespace mpisim::relay
