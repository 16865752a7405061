// What a run's time leaves out: the computing of Python, and of code that mpisim's compilers did not build.
#pragma once

#include "cli/delivery.hpp"

namespace mpisim {

// Has the report of a Run say so, if there is such code and its work is not measured.
void noteUncountedWork(const Program& program, Delivery& delivery);

// `report` is of a run with the same `job` and `options`. Where only a part of the program is counted, this
// runs it once more to see.
bool omitsMostWork(Program program, const Job& job, const LaunchOptions& options, const Report& report);

// This command as it was typed, with --work and a file that is not there yet.
std::string commandWithWork(const Program& program);

}  // namespace mpisim
