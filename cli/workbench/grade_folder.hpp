// The files that `mpisim grade` writes.
#pragma once

#include "cli/outputs.hpp"
#include "course/marks.hpp"

namespace mpisim {

class GradeFolder {
 public:
  // For a `single` student there is no folder of their own, and no summary.
  GradeFolder(std::string path, bool single, const Scenario& exercise);

  // Throws Refusal if anything is in the way.
  void check(const std::vector<HandIn>& handIns) const;
  void writeFeedback(const Marks& marks) const;
  void writeTables(const std::vector<Marks>& all) const;

  std::string marksPath() const;

 private:
  OutputFile outputFor(const Student& student, const std::string& name, OutputKind kind) const;
  OutputFile feedbackFor(const Student& student) const;
  OutputFile resultsFor(const Student& student) const;
  OutputFile scheduleFor(const Student& student, std::size_t index) const;
  void writeKeepingEarlier(const std::string& name, const std::string& content) const;

  std::string path_;
  bool single_;
  const Scenario& exercise_;
};

}  // namespace mpisim
