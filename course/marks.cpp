#include "course/marks.hpp"

#include "support/text.hpp"

namespace mpisim {

double Marks::points() const {
  double sum = 0;
  for (const CaseMark& one : cases) sum += one.points;
  return sum;
}

double Marks::possible() const {
  double sum = 0;
  for (const CaseMark& one : cases) sum += one.possible;
  return sum;
}

Marks noMarks(const Student& student, const Scenario& exercise, const std::string& cause,
              const std::string& reason) {
  const std::string shown = harmless(reason);
  Marks marks{
      .student = student, .notices = {{"Nothing could be tested", shown + "\n", shown}}, .note = shown};
  for (const Case& tested : exercise.cases) {
    marks.cases.push_back({.name = tested.name,
                           .possible = tested.points,
                           .status = Status::Untested,
                           .cause = cause,
                           .reason = shown,
                           .failedTest = tested.name});
  }
  return marks;
}

std::string scheduleNameFor(std::size_t index) { return "case-" + std::to_string(index + 1) + ".schedule"; }

}  // namespace mpisim
