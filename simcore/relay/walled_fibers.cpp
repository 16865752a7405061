#include "simcore/relay/walled_fibers.hpp"

namespace mpisim::relay {

void WalledFibers::serve() {
  link.lookUp<&LookupService::placeModules>(command_link::loadedModules(), true);
  Calls::write<&HostCalls::handOver>(link.batch);
  for (;;) {
    const RankId rank = awaitTurn();
    const Stop stop = host_.resume(rank);
    if (stop != Stop::Suspended)
      noteEnd({stop, host_.exitStatus(), stop == Stop::Crashed ? host_.crash() : Finding{}});
  }
}

Saved WalledFibers::save(RankId rank, SnapshotId previous) {
  const Ref<Snapshot> snapshot = host_.save(rank, previous != 0 ? snapshots_.at(previous).get() : nullptr);
  snapshots_[++lastSnapshot_] = snapshot;
  return {lastSnapshot_, snapshot->fingerprint};
}

}  // namespace mpisim::relay
