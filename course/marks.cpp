#include "course/marks.hpp"

#include <fmt/core.h>

#include "report/csv.hpp"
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

Marks marksFor(const std::string& student, const Scenario& exercise, const std::vector<TestResult>& results) {
  Marks marks{.student = student};
  for (std::size_t i = 0; i < exercise.cases.size(); ++i) {
    const Case& tested = exercise.cases[i];
    const TestResult& result = results.at(i);
    const bool passed = result.status == Status::Passed;
    CaseMark& mark = marks.cases.emplace_back(CaseMark{.name = tested.name,
                                                       .points = passed ? tested.points : 0,
                                                       .possible = tested.points,
                                                       .status = result.status});
    if (tested.hidden) {
      mark.summary = "This case is hidden.";
    } else {
      mark.summary = passed ? "" : result.name + ": " + result.summary;
      mark.details = result.detailsBelowSummary();
    }
    if (marks.note.empty() && !passed && result.status != Status::Failed) marks.note = result.summary;
  }
  return marks;
}

std::string marksCsv(const std::vector<Marks>& all) {
  // Without the byte-order mark, Excel garbles accented names.
  std::string csv = std::string(kByteOrderMark) + "student,points,possible";
  for (const CaseMark& one : all.front().cases) csv += "," + csvText(harmless(one.name));
  csv += ",note\n";
  for (const Marks& marks : all) {
    csv +=
        fmt::format("{},{:.10g},{:.10g}", csvText(harmless(marks.student)), marks.points(), marks.possible());
    for (const CaseMark& one : marks.cases) csv += fmt::format(",{:.10g}", one.points);
    csv += "," + csvText(marks.note) + "\n";
  }
  return csv;
}

}  // namespace mpisim
