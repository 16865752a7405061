// Holds a program to what its case expects.
#pragma once

#include "course/result.hpp"

namespace mpisim {

struct Test {
  const Scenario* scenario = nullptr;
  const Case* tested = nullptr;
  std::size_t index = 0;  // into the case's rank counts
  // The result then has the same bytes on any machine, and its last trial as evidence whatever went wrong.
  bool forMarks = false;

  int ranks() const { return tested->ranks[index]; }
  // A result with nothing but its names.
  TestResult blankResult() const;
};

// In the order of the file.
std::vector<Test> testsOf(const Scenario& scenario);

// Goes from the cheap to the costly, and stops at the first expectation that is not met: the calls, the
// saved schedules, the search, its outputs, the written file, and the limits.
TestResult examine(const Test& test, const Built& built, Workbench& workbench);

}  // namespace mpisim
