#pragma once

#include "report/report.hpp"

namespace mpisim {

// Names the cause, if a line of the finding depends on a value that only rank 0 has read.
void blameLoneInput(ReportedFinding& finding, SourceFiles& sources);

}  // namespace mpisim
