#pragma once

#include <vector>

#include "simcore/base/ids.hpp"

namespace mpisim {

// Ranks that look as if they could stand in for each other, such as a farm's workers. It is only a guess.
class Peers {
 public:
  Peers() = default;
  // The most ranks that have the same role, if that is not 0.
  explicit Peers(std::span<const std::uint64_t> roles);

  std::span<const RankId> members() const { return members_; }
  int worldSize() const { return static_cast<int>(positions_.size()); }
  bool has(RankId rank) const { return rank >= 0 && rank < worldSize() && positions_[rank] >= 0; }
  int positionOf(RankId rank) const { return positions_[rank]; }

 private:
  std::vector<RankId> members_;
  std::vector<int> positions_;
};

// Under which other names the ranks appear to one of two states that are compared.
struct Renaming {
  enum class Kind : std::uint8_t {
    None,
    // These two generate every permutation of the peers.
    SwapFirstTwo,
    Rotate,
    // The peer `to` stands in for the peer `from`. Neither may name a third, so any permutation will do.
    StandIn,
  };
  static constexpr RankId kUnnameable = -1000;

  Kind kind = Kind::None;
  const Peers* peers = nullptr;
  RankId from = 0;
  RankId to = 0;

  RankId forward(RankId rank) const { return map(rank, 1, from, to); }
  RankId back(RankId rank) const { return map(rank, -1, to, from); }

 private:
  RankId map(RankId rank, int step, RankId before, RankId after) const {
    if (kind == Kind::None || !peers->has(rank)) return rank;
    if (kind == Kind::StandIn) return rank == before ? after : kUnnameable;
    const int count = kind == Kind::Rotate ? static_cast<int>(peers->members().size()) : 2;
    const int position = peers->positionOf(rank);
    return position < count ? peers->members()[(position + count + step) % count] : rank;
  }
};

}  // namespace mpisim
