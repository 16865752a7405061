#include "simcore/relay/walled_host.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace mpisim::relay {

struct WalledHost::WalledSnapshot final : Snapshot {
  WalledSnapshot(RankLink& owner, const Saved& saved, Standing where)
      : link(owner), id(saved.id), standing(std::move(where)) {
    fingerprint = saved.fingerprint;
    // In the middle of a batch, its memory is ahead of it.
    if (standing.batch && standing.cursor.position < standing.batch->calls.size())
      fingerprint.add(standing.cursor.position);
  }
  ~WalledSnapshot() override { Orders::write<&OrderTaker::drop>(link.orders, id); }

  RankLink& link;
  SnapshotId id;
  Standing standing;
};

WalledHost::WalledHost(const Job& job, const RemoteHostOptions& options, int processes)
    : RemoteHost(job, options), standings_(job.ranks) {
  for (int process = 0; process < processes; ++process)
    links_.emplace_back(linkOptions_, Setup::kAllRanks).start();
  for (int process = 0; process < processes; ++process) {
    if (!linkOf(process).awaitCalls()) endLike(process);
  }
}

void WalledHost::endLike(RankId rank) const {
  linkOptions_.whileWaiting();
  const int status = linkOf(rank).waitStatus();
  if (WIFSIGNALED(status) && std::signal(WTERMSIG(status), SIG_DFL) != SIG_IGN) std::raise(WTERMSIG(status));
  _exit(WEXITSTATUS(status));
}

Said WalledHost::exchange(RankId rank, const Writer& answer) {
  RankLink& link = linkOf(rank);
  link.orders.align();
  link.orders.bytes += answer.bytes;
  std::optional<Said> said = link.exchange();
  if (!said) endLike(rank);
  return std::move(*said);
}

Stop WalledHost::resume(RankId rank) {
  for (Standing& standing = standings_[rank];;) {
    const std::string_view calls = standing.batch ? standing.batch->calls : std::string_view();
    // The engine may give orders of its own meanwhile.
    Writer answer;
    const CallPlayer::Played played = player_.play(rank, calls, standing.cursor, answer);
    if (played == CallPlayer::Played::Suspended) return Stop::Suspended;
    if (played == CallPlayer::Played::Ended) return player_.ending().stop;
    standing = {new Batch(exchange(rank, answer).calls)};
  }
}

void WalledHost::reset(RankId rank) {
  Orders::write<&OrderTaker::reset>(linkOf(rank).orders, rank);
  standings_[rank] = {.size = 0};
}

Ref<Snapshot> WalledHost::save(RankId rank, const Snapshot* previous) {
  const SnapshotId lender = previous != nullptr ? static_cast<const WalledSnapshot*>(previous)->id : 0;
  return new WalledSnapshot(linkOf(rank), order<&OrderTaker::save>(rank, lender), standings_[rank]);
}

void WalledHost::restore(RankId rank, const Snapshot& saved) {
  const auto& snapshot = static_cast<const WalledSnapshot&>(saved);
  Orders::write<&OrderTaker::restore>(linkOf(rank).orders, rank, snapshot.id);
  standings_[rank] = snapshot.standing;
}

std::size_t WalledHost::stateSize(RankId rank) const {
  std::optional<std::size_t>& size = standings_[rank].size;
  if (!size) size = order<&OrderTaker::stateSize>(rank);
  return *size;
}

std::unique_ptr<RemoteHost> makeWalledHost(const Job& job, const RemoteHostOptions& options) {
  return std::make_unique<WalledHost>(job, options, 1);
}

}  // namespace mpisim::relay
