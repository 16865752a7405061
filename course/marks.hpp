// What a submission earned, for the instructor, the student and Gradescope.
#pragma once

#include "course/result.hpp"

namespace mpisim {

// A case earns its points if it passes on every number of ranks.
struct CaseMark {
  std::string name;
  double points = 0;
  double possible = 0;
  Status status = Status::Passed;
  std::string summary;  // these two are for the student, so they give nothing of a hidden case away
  std::string details;
};

struct Marks {
  std::string student;
  std::vector<CaseMark> cases;
  std::string note;  // for the instructor: why the mark may deserve a look

  double points() const;
  double possible() const;
};

// `results` holds, for each case, its first result that did not pass, or else its last.
Marks marksFor(const std::string& student, const Scenario& exercise, const std::vector<TestResult>& results);

std::string marksCsv(const std::vector<Marks>& all);
std::string feedbackPage(const std::string& title, const Marks& marks);
std::string gradescopeJson(const Marks& marks);

}  // namespace mpisim
