// What the parts of GCC's interface share.
#pragma once

#include "mpi_shim/threads/openmp/team.hpp"

namespace mpisim::threads::openmp {

// GCC describes task reductions in an array of words, and combines the copies itself.
void allocateGnuReductions(std::uintptr_t* words, int members);
// For one member's description of reductions that another has allocated.
void shareGnuReductions(std::uintptr_t* words, const std::uintptr_t* allocated);
void registerGnuReductions(TaskGroup& group, const std::uintptr_t* words);

std::vector<Dependence> gnuDependences(void** list);

}  // namespace mpisim::threads::openmp
