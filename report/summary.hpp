// The words of a report's last line, and the advice below it.
#pragma once

#include "report/report.hpp"

namespace mpisim {

// "no fault in 12 schedules on 3 ranks; that covers all that MPI allows for this input"
std::string summaryOf(const Report& report);
// What an unfinished search did cover, such as "the natural schedule". Empty if nothing.
std::string boundInWords(const Report& report);
// Lines on what to do about an incomplete answer.
std::vector<std::string> adviceOn(const Report& report);

}  // namespace mpisim
