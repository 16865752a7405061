// The findings for what a program has stated with mpisim.h.
#pragma once

#include "simcore/findings/finding.hpp"
#include "simcore/rules/access_log.hpp"

namespace mpisim {

Finding overlapOfSections(const RankAccess& earlier, const RankAccess& later);
Finding disagreementBetween(const RankAccess& earlier, const RankAccess& later);

}  // namespace mpisim
