// A student's files, and the exercise's own that go with them.
#pragma once

#include "course/scenario.hpp"

namespace mpisim {

struct File {
  std::string name;  // relative
  std::string content;
};

using Files = std::vector<File>;

// Refuses an exercise that submissions cannot be tested against.
void requireExercise(const Scenario& exercise);

// The files that the exercise asks for, under its names for them. `path` is a folder or a single file, and
// no link in it is followed. Throws Refusal, in words for the student.
Files readSubmission(const Scenario& exercise, const std::string& path);

// All that one case's program may see.
Files filesFor(const Scenario& exercise, const Case& tested, Files submitted);

// A word in the files that reaches below MPI and the C library, to the simulator; empty if there is none.
std::string suspectWordIn(const Files& files);

void writeFiles(const Files& files, const std::string& folder);

// What archivers and file managers leave behind.
bool isClutter(const std::string& name);

}  // namespace mpisim
