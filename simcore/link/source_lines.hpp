#pragma once

#include "simcore/link/questions.hpp"

namespace mpisim {

// For the worker's engine. It asks the command, once for each address.
const FileAndLine& sourceLineOf(Address returnAddress);

}  // namespace mpisim
