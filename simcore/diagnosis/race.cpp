#include "simcore/diagnosis/race.hpp"

#include <fmt/core.h>

#include "simcore/diagnosis/misuse.hpp"

namespace mpisim {

Finding raceBetween(const RankAccess& earlier, const RankAccess& later) {
  const auto place = [](const RankAccess& each) {
    return placeAt(each.rank, each.access.origin, each.access.writes != 0 ? "writes them" : "reads them");
  };
  return {FindingKind::Error,
          "rma-conflict",
          fmt::format("nothing orders two accesses to bytes {} to {} of a window",
                      std::max(earlier.access.begin, later.access.begin),
                      std::min(earlier.access.end, later.access.end) - 1),
          {place(later), place(earlier)},
          {},
          "Complete the first access, and synchronise the two ranks, before the second begins."};
}

}  // namespace mpisim
