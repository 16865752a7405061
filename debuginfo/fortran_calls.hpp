#pragma once

#include "debuginfo/fortran_names.hpp"
#include "simcore/link/questions.hpp"

namespace mpisim {

// The calls of MPI that this line of a unit's source is a part of, with what their arguments are.
std::vector<WrittenCall> readFortranCalls(const std::vector<std::string>& source, int line, Dwarf_Die unit,
                                          const FortranNames& names);

}  // namespace mpisim
