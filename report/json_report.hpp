// Reports for programs to read. docs/formats.md gives the format.
#pragma once

#include "report/report.hpp"

namespace mpisim {

std::string reportJson(const Report& report);
// Gives back all but the findings' decisions. Throws Refusal, with `name` in the message.
Report parseReportJson(std::string_view json, const std::string& name);

}  // namespace mpisim
