#pragma once

#include <unordered_set>

#include "simcore/findings/finding.hpp"

namespace mpisim {

// Makes one place of several at the same site. It says of the ranks together only what holds for each.
class PlaceGroup {
 public:
  explicit PlaceGroup(Place first);

  // A rank counts with the first place that names it.
  void add(const Place& place);
  Place joined() const;

 private:
  Place common_;
  std::unordered_set<RankId> ranks_;
  bool labelsDiffer_ = false;
};

// "MPI_Send(dest=1, tag=0)" and "MPI_Send(dest=2, tag=0)" give "MPI_Send(dest=..., tag=0)".
std::string commonCall(std::string_view one, std::string_view other);

}  // namespace mpisim
