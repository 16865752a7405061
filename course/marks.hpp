// What a submission earned, for the instructor, the student and the sites that they use.
#pragma once

#include "course/intake/roster.hpp"
#include "course/result.hpp"

namespace mpisim {

// A case earns its points if it passes on every number of ranks.
struct CaseMark {
  std::string name;
  double points = 0;
  double possible = 0;
  Status status = Status::Passed;
  // These three are for the instructor, and empty for a pass.
  std::string cause;  // the same for all who made this kind of mistake
  std::string reason;
  std::string failedTest;  // the name, with the number of ranks if one was tried
  // The rest is for the student, so it gives nothing of a hidden case away.
  std::string summary;
  std::string details;
  std::string schedule;  // the text of a file that `details` refers to, or empty
};

// For the student, on the submission as a whole.
struct Notice {
  std::string heading;
  std::string text;
  std::string gist;  // one line; empty unless it costs marks
};

struct Marks {
  Student student;
  std::vector<Notice> notices;
  std::vector<CaseMark> cases;
  std::string note;  // for the instructor: why the mark may deserve a look

  double points() const;
  double possible() const;
};

// For a submission that could not be tested at all.
Marks noMarks(const Student& student, const Scenario& exercise, const std::string& cause,
              const std::string& reason);

// Of the schedule of the case with this index.
std::string scheduleNameFor(std::size_t index);

std::string feedbackPage(const std::string& title, const Marks& marks);
std::string gradescopeJson(const Marks& marks);

}  // namespace mpisim
