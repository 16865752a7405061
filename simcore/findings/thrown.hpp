#pragma once

#include "simcore/findings/finding.hpp"

namespace mpisim {

// A C++ exception that a rank has not finished with.
struct Thrown {
  RankId rank = 0;
  std::string type;
  std::vector<Address> stack;  // of the throw
  bool caught = false;         // its handler is running; else the destructors on the way there are
};

// Shows the throw in a fault that the rank has a part in.
void blameException(const Thrown& thrown, Finding& finding);

}  // namespace mpisim
