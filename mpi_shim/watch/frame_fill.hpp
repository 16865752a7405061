// The part of stack frames in a FillExperiment. Inserted code calls these around the filling of a frame.
#pragma once

#include "simcore/base/ids.hpp"

namespace mpisim::shim {

void chooseFill(Address site);
void fillChosenVariables(Address site);

}  // namespace mpisim::shim
