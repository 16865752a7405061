#pragma once

#include "simcore/findings/finding.hpp"
#include "simcore/job/job.hpp"

namespace mpisim {

// Whether the user asked to leave this finding out. A silence with a place must name the source line of
// one of the finding's places. Call as the engine; it works in forked workers too.
bool isSilenced(const std::vector<Silence>& silences, const Finding& finding);

}  // namespace mpisim
