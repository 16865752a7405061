// MPI_ANY_SOURCE is -1, and so is a rank that was computed wrongly. Only the program's text tells them apart.
#pragma once

#include <string>
#include <vector>

namespace mpisim {

// Whether the source of the receive or probe at this line, from 1, is sure not to stem from MPI_ANY_SOURCE.
// The file may be C, C++ or Fortran.
bool computesSource(const std::vector<std::string>& file, int line, bool optimised);

}  // namespace mpisim
