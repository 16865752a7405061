#include "simcore/diagnosis/broken_condition.hpp"

#include <fmt/core.h>

#include "simcore/diagnosis/misuse.hpp"
#include "simcore/protocol/conditions.hpp"

namespace mpisim {

Finding overlapOfSections(const RankAccess& earlier, const RankAccess& later) {
  return {
      FindingKind::Error,
      "sections-overlap",
      fmt::format("ranks {} and {} can be in section {} at the same time", std::min(earlier.rank, later.rank),
                  std::max(earlier.rank, later.rank), numberOfCondition(later.access)),
      {placeAt(later.rank, later.access.origin, "enters"),
       placeAt(earlier.rank, earlier.access.origin, "entered, and may still be inside")},
      {fmt::format("No chain of messages leads from rank {} leaving the section to rank {} entering it.",
                   earlier.rank, later.rank)},
      "Let a rank enter only after a message that was sent once the previous rank had left. Look at what "
      "happens when two ranks ask at the same moment."};
}

Finding disagreementBetween(const RankAccess& earlier, const RankAccess& later) {
  const auto place = [](const RankAccess& each) {
    return placeAt(each.rank, each.access.origin, fmt::format("gives {}", agreedValueOf(each.access)));
  };
  return {
      FindingKind::Error,
      "ranks-disagree",
      fmt::format("rank {} gives {} for topic {}, but rank {} gave {}", later.rank,
                  agreedValueOf(later.access), numberOfCondition(later.access), earlier.rank,
                  agreedValueOf(earlier.access)),
      {place(later), place(earlier)},
      {},
      "Have a rank decide only when no message that is still to come could change its mind. If the value is "
      "meant to change, give each round a topic of its own."};
}

}  // namespace mpisim
