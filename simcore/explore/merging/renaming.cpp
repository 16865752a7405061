#include "simcore/explore/merging/renaming.hpp"

#include <map>

namespace mpisim {

Peers::Peers(std::span<const std::uint64_t> roles) : positions_(roles.size(), -1) {
  std::map<std::uint64_t, std::vector<RankId>> byRole;
  for (RankId rank = 0; rank < worldSize(); ++rank) {
    if (roles[rank] != 0) byRole[roles[rank]].push_back(rank);
  }
  for (const auto& entry : byRole) {
    if (entry.second.size() > std::max<std::size_t>(members_.size(), 1)) members_ = entry.second;
  }
  for (std::size_t position = 0; position < members_.size(); ++position)
    positions_[members_[position]] = position;
}

}  // namespace mpisim
