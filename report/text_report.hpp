// Reports for a person to read, in the manner of a compiler's.
#pragma once

#include "report/report.hpp"

namespace mpisim {

// Whether to write colours to this descriptor: only to a terminal, and not under NO_COLOR.
bool wantsColour(int descriptor);

// The findings, the remarks, the verdict and, last, the command that replays the first failure.
std::string reportText(const Report& report, bool colour = false);
// The same without the verdict, so empty if all went well.
std::string findingsText(const Report& report, bool colour = false);
std::string findingText(const ReportedFinding& finding, bool colour = false);
// The source excerpts alone.
std::string standstillText(const ReportedStandstill& standstill, bool colour);
std::string placesText(const std::vector<ReportedPlace>& places, bool colour = false);

// Works when it is pasted into a shell.
std::string replayCommand(const std::string& schedulePath);

}  // namespace mpisim
