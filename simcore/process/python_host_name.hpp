// Packages such as numpy call uname as they are imported, to learn the kind of system. That is no reason to
// try other layouts of nodes, each of which would start every interpreter again.
#pragma once

#include <string_view>

namespace mpisim::own_process {

// For each source that Python executes under `check`, but for its own library.
void noteUseOfHostName(std::string_view source, bool isPackage);
// False only for a Python program in which no source has shown an interest in it.
bool mayReadHostName();

}  // namespace mpisim::own_process
