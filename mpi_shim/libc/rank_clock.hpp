// A rank's clocks. Under `check`, some machines put those of every other rank ahead, by as much as a
// process that starts late, or is descheduled now and then, sees on an ordinary machine.
#pragma once

#include "simcore/base/ids.hpp"

namespace mpisim::rank_clock {

// Reading any of them takes a little time. Only the first is sure to start at 0.
Seconds sinceStart();
Seconds wallTime();
Seconds calendarTime();  // since the time at which every job without a seed starts

}  // namespace mpisim::rank_clock
