// The marks of a whole class, for the instructor.
#pragma once

#include "course/marks.hpp"

namespace mpisim {

std::string marksCsv(const std::vector<Marks>& all);

// What Moodle takes as a grading worksheet, and Canvas as a gradebook. Each has that site's students only.
std::string moodleCsv(const std::vector<Marks>& all);
std::string canvasCsv(const std::string& title, const std::vector<Marks>& all);

// "25 submissions, 9 with full marks"
std::string classInWords(const std::vector<Marks>& all);

// A line for each cause, the commonest first, and below it the students if `withStudents`.
std::string lossesByCause(const std::vector<Marks>& all, bool withStudents);

}  // namespace mpisim
