#include "simcore/relay/walled_fibers.hpp"

namespace mpisim::relay {

void WalledFibers::serve() {
  link.lookUp<&LookupService::placeModules>(command_link::loadedModules(), true);
  Calls::write<&HostCalls::handOver>(link.batch);
  for (;;) {
    const RankId rank = std::exchange(goesStraightOn_, false) ? mpisim_current_rank : awaitTurn();
    const Stop stop = host_.resume(rank);
    if (stop != Stop::Suspended)
      noteEnd({stop, host_.exitStatus(), stop == Stop::Crashed ? host_.crash() : Finding{}});
  }
}

// The rank is suspended all the same, so that it computes just as it does in the worker.
Replied WalledFibers::pauseInWork() {
  const EngineScope scope;
  goesStraightOn_ = link.channel().setup.worksAhead;
  if (link.isWorkingAhead() && link.batch.bytes.empty()) {
    link.notePause(seat.takeWork());
  } else {
    RelayedEngine::pauseInWork();
    if (goesStraightOn_) link.deliverBeforeWork();
  }
  return Replied::OnceResumed;
}

void WalledFibers::awaitEngine() {
  if (link.isWorkingAhead()) ask<&HostCalls::handOver>();
}

Saved WalledFibers::save(RankId rank, SnapshotId previous) {
  const Ref<Snapshot> snapshot = host_.save(rank, previous != 0 ? snapshots_.at(previous).get() : nullptr);
  snapshots_[++lastSnapshot_] = snapshot;
  return {lastSnapshot_, snapshot->fingerprint};
}

}  // namespace mpisim::relay
