// Packages such as numpy call uname as they are imported, to learn the kind of system. That is no reason to
// try other layouts of nodes, each of which would start every interpreter again.
#pragma once

#include "simcore/process/python_sources.hpp"

namespace mpisim::own_process {

// For each source that Python executes under `check`, but for its own library.
void noteUseOfHostName(const PythonSource& source);
// False only for a Python program in which no source has shown an interest in it.
bool mayReadHostName();

}  // namespace mpisim::own_process
