// Tests one submission, and turns the results into marks and feedback.
#pragma once

#include <functional>

#include "course/intake/submission.hpp"
#include "course/marks.hpp"
#include "report/schedule_file.hpp"

namespace mpisim {

// Gives what replays a trial with the submission's main file.
using ScheduleMaker = std::function<ScheduleFile(const Trial&)>;

Marks markSubmission(const Student& student, const Submission& submission, Workbench& workbench,
                     const ScheduleMaker& makeSchedule);

}  // namespace mpisim
