// Finds the files that an exercise asks for among those that a student handed in, under whatever names.
#pragma once

#include "course/intake/entries.hpp"
#include "course/scenario.hpp"

namespace mpisim {

// Throws Refusal, in words for the student, if it is too large.
std::string contentOf(const Entry& entry);
bool isSmallEnough(const Entry& entry);

// Canvas calls a file that is uploaded again ring-1.c, and then ring-2.c.
void dropUploadNumbers(Entries& entries, const std::vector<std::string>& wanted);

// One of the exercise's `submit`. Throws Refusal, in words for the student.
const Entry& chooseFile(const Scenario& exercise, const std::string& wanted, const Entries& entries);

bool isMakefile(const Entry& entry);

// The sources, headers and data that come with the exercise.
std::vector<std::string> ownFilesOf(const Scenario& exercise);

}  // namespace mpisim
