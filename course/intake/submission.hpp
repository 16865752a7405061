// A student's files, and the exercise's own that go with them.
#pragma once

#include "course/intake/roster.hpp"
#include "course/scenario.hpp"

namespace mpisim {

using Files = std::vector<File>;

struct Submission {
  Files files;
  Scenario exercise;                   // with these files as its `submit`, and in its recipes
  std::vector<std::string> remarks;    // on files that were renamed
  std::vector<std::string> obstacles;  // on those that could not be used
};

// Refuses an exercise that submissions cannot be tested against.
void requireExercise(const Scenario& exercise);

// Archives are unpacked into `store`. Throws Refusal, in words for the student.
Submission readSubmission(const Scenario& exercise, const HandIn& handIn, const std::string& store);

// A student's work in the exercise's own folder, without the solutions and submissions that may lie below it.
HandIn handInBeside(const Scenario& exercise);

// All that one case's program may see.
Files filesFor(const Scenario& exercise, const Case& tested, Files submitted);

// A word in the files that reaches below MPI and the C library, to the simulator; empty if there is none.
std::string suspectWordIn(const Files& files);

void writeFiles(const Files& files, const std::string& folder);
// With the exercise's own files for all cases.
void writeSubmission(const Submission& submission, const std::string& folder);

}  // namespace mpisim
