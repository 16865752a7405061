// A rank that computes for long pauses at set points, where the engine turns to the others. Nothing can reach
// the rank there, so here it need not wait: it works ahead, and the engine takes its pauses in the usual
// order.
#include <sys/syscall.h>

#include <algorithm>
#include <chrono>

#include "simcore/ranks/machine.hpp"
#include "simcore/relay/walled_host.hpp"
#include "support/limits.hpp"

namespace mpisim::relay {
namespace {

using Clock = std::chrono::steady_clock;

Clock::duration ownProcessorTime() {
  timespec used{};
  machine::systemCall(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

// With all cores to use, the kernel shares them best: no core idles while a rank is woken, and ranks of
// unequal work end closer together.
int mostWorkingFor(int jobs) { return jobs >= availableCores() ? 4 * jobs : jobs; }

class ParallelHost final : public WalledHost {
 public:
  ParallelHost(const Job& job, const RemoteHostOptions& options)
      : WalledHost(job, options, job.ranks),
        mostWorking_(mostWorkingFor(job.search.jobs)),
        pausesTaken_(job.ranks) {
    sigemptyset(&progress_);
    sigaddset(&progress_, kSignalOfProgress);
    sigprocmask(SIG_BLOCK, &progress_, nullptr);
  }

 private:
  struct Reading {
    Clock::time_point time;
    Clock::duration relaying;
    Clock::duration computing;
  };

  bool takesOrders(RankId rank) const override { return !pausesTaken_[rank]; }

  Said exchange(RankId rank, const Writer& answer) override {
    Said said = pausesTaken_[rank] ? nextOfWork(rank) : exchangeOnFreeCore(rank, answer);
    if (said.goesOnWorking) {
      pausesTaken_[rank] = 0;
      working_.push_back(rank);
    }
    return said;
  }

  Said exchangeOnFreeCore(RankId rank, const Writer& answer) {
    giveUpIfBoundByMessages();
    await([&] { return std::ssize(working_) < mostWorking_; });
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
    std::erase(working_, rank);
    std::optional<Said> said = linkOf(rank).awaitCalls();
    if (!said) endLike(rank);
    return std::move(*said);
  }

  template <class Condition>
  void await(Condition holds) {
    constexpr timespec kBetweenLooks{.tv_nsec = 50'000'000};
    for (;;) {
      std::erase_if(working_, [&](RankId rank) { return linkOf(rank).channel().workIsOver.load(); });
      if (holds()) return;
      if (sigtimedwait(&progress_, nullptr, &kBetweenLooks) >= 0) continue;
      for (const RankId rank : working_) {
        if (!linkOf(rank).keepWaiting()) endLike(rank);
      }
    }
  }

  // A program may compute at first, and then mostly communicate. This process does little but relay, and the
  // ranks' side of that costs about as much, which tells how long one process would have taken.
  void giveUpIfBoundByMessages() {
    using namespace std::chrono_literals;
    const Clock::time_point now = Clock::now();
    if (now < nextLook_ || directory_.filesHaveChanged()) return;
    nextLook_ = now + 50ms + 100us * pausesTaken_.size();
    const Clock::duration relaying = ownProcessorTime();
    if (!start_) start_ = {now, relaying, ranksProcessorTime()};
    const Clock::duration taken = now - start_->time;
    const Clock::duration overhead = relaying - start_->relaying;
    const Clock::duration alone = ranksProcessorTime() - start_->computing - overhead;
    // Starting again wastes all that has been done, so it takes more reason later on. Without much overhead,
    // other programs are to blame.
    const bool loses = taken < 1s ? taken > alone * 9 / 8 && overhead > alone / 8
                                  : taken > alone * 2 && overhead > alone / 2;
    if (taken > 100ms && loses) throw StartAgain{Hosting::Fibers};
  }

  Clock::duration ranksProcessorTime() const {
    Clock::duration used{};
    for (RankId rank = 0; rank < std::ssize(pausesTaken_); ++rank) used += linkOf(rank).processorTime();
    return used;
  }

  int mostWorking_;
  std::vector<std::optional<std::uint32_t>> pausesTaken_;  // of the ranks that are ahead of the engine
  std::vector<RankId> working_;                            // those of them that are using a core
  sigset_t progress_{};
  std::optional<Reading> start_;
  Clock::time_point nextLook_;
};

}  // namespace

std::unique_ptr<RemoteHost> makeParallelHost(const Job& job, const RemoteHostOptions& options) {
  return std::make_unique<ParallelHost>(job, options);
}

}  // namespace mpisim::relay
