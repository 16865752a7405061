#pragma once

#include <string_view>
#include <vector>

#include "simcore/base/library_code.hpp"

namespace mpisim::rewriting {

// The work of a routine of BLAS or LAPACK, by its Fortran, CBLAS or LAPACKE name. Empty for other functions.
std::vector<LibraryCode> termsOfRoutine(std::string_view function);

}  // namespace mpisim::rewriting
