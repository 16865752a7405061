#pragma once

#include <string>

namespace mpisim::shim {

// How a message names a parameter of the current call, such as "the send buffer of MPI_Gather".
std::string subjectFor(std::string_view parameter);

}  // namespace mpisim::shim
