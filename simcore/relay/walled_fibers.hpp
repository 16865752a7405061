// The other side of the walled host: the process in which all ranks run as fibers.
#pragma once

#include "simcore/relay/relayed_engine.hpp"

namespace mpisim::relay {

class WalledFibers final : public RelayedEngine {
 public:
  WalledFibers(RankHost& fiberHost, Channel& channel) : RelayedEngine(fiberHost, channel), host_(fiberHost) {}

  [[noreturn]] void serve();
  // A rank that works ahead must do nothing that others could see.
  void awaitEngine();

 private:
  Replied pauseInWork() override;
  Fingerprint printWithoutTallies(RankId rank) override { return host_.printWithoutTallies(rank); }
  void reset(RankId rank) override { host_.reset(rank); }
  Saved save(RankId rank, SnapshotId previous) override;
  void restore(RankId rank, SnapshotId snapshot) override { host_.restore(rank, *snapshots_.at(snapshot)); }
  void drop(SnapshotId snapshot) override { snapshots_.erase(snapshot); }
  std::uint64_t stateSize(RankId rank) override { return host_.stateSize(rank); }

  RankHost& host_;
  std::unordered_map<SnapshotId, Ref<Snapshot>> snapshots_;
  SnapshotId lastSnapshot_ = 0;
  bool goesStraightOn_ = false;
};

}  // namespace mpisim::relay
