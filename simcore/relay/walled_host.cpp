// The fibers' own host, with a channel between it and the engine.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "simcore/relay/remote_host.hpp"

namespace mpisim::relay {
namespace {

// What a rank has said, and the engine has not yet answered.
struct Batch : Shared<Batch> {
  explicit Batch(std::string made) : calls(std::move(made)) {}
  std::string calls;
};

struct Standing {
  Ref<Batch> batch;  // null before the start
  Cursor cursor;
};

struct WalledSnapshot final : Snapshot {
  WalledSnapshot(RankLink& owner, const Saved& saved, Standing where, std::size_t bytes)
      : link(owner), id(saved.id), standing(std::move(where)), size(bytes) {
    fingerprint = saved.fingerprint;
  }
  ~WalledSnapshot() override { Orders::write<&OrderTaker::drop>(link.orders, id); }

  RankLink& link;
  SnapshotId id;
  Standing standing;
  std::size_t size;
};

class WalledHost final : public RemoteHost {
 public:
  WalledHost(const Job& job, const RemoteHostOptions& options)
      : RemoteHost(job, options),
        link_(linkOptions_, Setup::kAllRanks),
        standings_(job.ranks),
        sizes_(job.ranks) {
    link_.start();
    need(link_.awaitCalls());
  }

  Stop resume(RankId rank) override {
    Standing& standing = standings_[rank];
    for (;;) {
      const std::string_view calls = standing.batch ? standing.batch->calls : std::string_view();
      // The engine may give orders of its own meanwhile.
      Writer answer;
      const CallPlayer::Played played = player_.play(rank, calls, standing.cursor, answer);
      if (played == CallPlayer::Played::Suspended) return Stop::Suspended;
      if (played == CallPlayer::Played::Ended) return player_.ending().stop;
      link_.orders.align();
      link_.orders.bytes += answer.bytes;
      sizes_[rank].reset();
      standing = {new Batch(need(link_.exchange()).calls)};
    }
  }

  void reset(RankId rank) override {
    Orders::write<&OrderTaker::reset>(link_.orders, rank);
    standings_[rank] = {};
    sizes_[rank] = 0;
  }

  Ref<Snapshot> save(RankId rank, const Snapshot* previous) override {
    const SnapshotId lender = previous != nullptr ? static_cast<const WalledSnapshot*>(previous)->id : 0;
    const Saved saved = need(link_.order<&OrderTaker::save>(rank, lender));
    return new WalledSnapshot(link_, saved, standings_[rank], stateSize(rank));
  }

  void restore(RankId rank, const Snapshot& saved) override {
    const auto& snapshot = static_cast<const WalledSnapshot&>(saved);
    Orders::write<&OrderTaker::restore>(link_.orders, rank, snapshot.id);
    standings_[rank] = snapshot.standing;
    sizes_[rank] = snapshot.size;
  }

  Fingerprint printWithoutTallies(RankId rank) override {
    return need(link_.order<&OrderTaker::printWithoutTallies>(rank));
  }
  std::size_t stateSize(RankId rank) const override {
    if (!sizes_[rank]) sizes_[rank] = need(link_.order<&OrderTaker::stateSize>(rank));
    return sizes_[rank].value_or(0);
  }
  std::string describeCall(RankId rank, std::optional<RequestId> request) override {
    return need(link_.order<&OrderTaker::describeCall>(rank, request));
  }
  std::vector<Address> backtrace(RankId rank) override {
    return need(link_.order<&OrderTaker::backtrace>(rank));
  }
  Address siteOf(RankId rank) override { return need(link_.order<&OrderTaker::siteOf>(rank)); }
  std::optional<Thrown> exceptionOf(RankId rank) override {
    return need(link_.order<&OrderTaker::exceptionOf>(rank));
  }

 private:
  // If the ranks' process has ended, so does this one, and the command explains it as it would without a
  // wall.
  template <class T>
  T need(std::optional<T> result) const {
    if (result) return std::move(*result);
    linkOptions_.whileWaiting();
    const int status = link_.waitStatus();
    if (WIFSIGNALED(status) && std::signal(WTERMSIG(status), SIG_DFL) != SIG_IGN)
      std::raise(WTERMSIG(status));
    _exit(WEXITSTATUS(status));
  }

  mutable RankLink link_;
  std::vector<Standing> standings_;
  mutable std::vector<std::optional<std::size_t>> sizes_;
};

}  // namespace

std::unique_ptr<RemoteHost> makeWalledHost(const Job& job, const RemoteHostOptions& options) {
  return std::make_unique<WalledHost>(job, options);
}

}  // namespace mpisim::relay
