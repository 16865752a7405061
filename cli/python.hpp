// Which interpreter runs a Python program.
#pragma once

#include <string>
#include <vector>

#include "course/languages.hpp"

namespace mpisim {

// Such as /usr/bin/python3.11.
bool isPythonName(const std::string& path);

// If `words` is such as "python3 -u farm.py 8", this takes off and returns the words before the script.
std::vector<std::string> takeInterpreter(std::vector<std::string>& words);

// For a script that is named by itself: the one in its first line, or else the first python3 along PATH that
// has mpi4py. Throws Refusal.
std::string interpreterFor(const std::string& script);

}  // namespace mpisim
