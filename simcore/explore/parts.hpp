// Does the parts of a search on several cores, with the same result as on one.
//
// Each part runs in a process forked from the same state, so its work does not depend on the others. All that
// comes back is a few numbers. A part that meets anything new is done again by this process, in its turn.
#pragma once

#include "simcore/explore/search_path.hpp"

namespace mpisim {

struct PartResult {
  std::uint64_t schedules = 0;
  bool complete = false;
};

// `take` gets the results in the order of the parts, and returns whether to go on.
void searchInParts(SearchPath& path, std::span<const std::uint32_t> parts,
                   const std::function<PartResult(std::uint32_t part)>& search,
                   const std::function<bool(const PartResult&)>& take);

}  // namespace mpisim
