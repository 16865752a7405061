#pragma once

#include "tests/core/program.hpp"

namespace mpisim::model {

struct Allowed : Behaviour {
  // Ready sends that can find no receive posted. Those that no receive ever takes need not be reported as
  // early.
  std::set<Site> unexpectedReadySends;
};

// Tries every order of every transition that MPI allows, with no reduction but a set of visited states.
Allowed searchNaively(const Program& program);

}  // namespace mpisim::model
