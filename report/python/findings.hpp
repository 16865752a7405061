// Says in Python's terms what the worker has found in a script.
#pragma once

#include "report/report.hpp"

namespace mpisim::python {

// These leave alone what lies in no script. Schedules keep the C calls, by which they are followed.
void translate(Outcome& outcome, Symbolizer& symbolizer);
void translateChoices(Report& report, Symbolizer& symbolizer);

}  // namespace mpisim::python
