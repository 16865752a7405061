#pragma once

#include "simcore/findings/finding.hpp"
#include "simcore/rules/access_log.hpp"

namespace mpisim {

// For two accesses through MPI-IO.
Finding fileRaceBetween(const RankAccess& earlier, const RankAccess& later);

}  // namespace mpisim
