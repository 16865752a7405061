#pragma once

#include "simcore/findings/finding.hpp"
#include "simcore/rules/access_log.hpp"

namespace mpisim {

Finding raceBetween(const RankAccess& earlier, const RankAccess& later);

}  // namespace mpisim
