#pragma once

#include "simcore/explore/merging/renaming.hpp"
#include "simcore/explore/state_fingerprint.hpp"

namespace mpisim {

// The outline of a state with the peers in any order.
class PeerKey {
 public:
  explicit PeerKey(const Peers& peers) : peers_(peers) {}

  // Nothing if the state tells the peers apart by number, as when a rank waits for one of them by name.
  std::optional<Fingerprint> of(const ExecutionState& state, const StateFingerprint& fingerprint);
  // After that: the peers in an order that depends only on what is pending for each.
  std::span<const RankId> order() const { return order_; }

 private:
  bool namesAPeer(const ExecutionState& state, RankId rank) const;
  bool addMessages(const ExecutionState& state, RankId rank);
  bool addGathering(const Gathering& gathering);

  const Peers& peers_;
  std::vector<Fingerprint> prints_;  // by position among the peers
  FingerprintBuilder others_;
  std::vector<MessageId> messages_;
  std::vector<RankId> order_;
};

}  // namespace mpisim
