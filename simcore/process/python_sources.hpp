// What a Python program may do cannot be told from its calls alone, so `check` reads each source that it
// executes, other than Python's own.
#pragma once

#include <string_view>

namespace mpisim::own_process {

struct PythonSource {
  std::string_view text;
  bool isKnown = true;     // false if not even its name could be found
  bool isPackage = false;  // installed, and not the user's own
};

// Before the interpreter starts. `read` is called in an EngineScope.
void readPythonSources(void (*read)(const PythonSource& source));

}  // namespace mpisim::own_process
