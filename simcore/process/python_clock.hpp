// CPython reads the monotonic clock for a deadline whenever it takes a lock. If those readings were real,
// every Python program would seem to depend on time.
#pragma once

#include <string_view>

#include "simcore/base/ids.hpp"

namespace mpisim::own_process {

// Before the interpreter starts.
void findInterpreterCode();
// Call once the interpreter has begun to start, and before it makes its module `time`.
void watchPythonClocks();
// True if this code is the interpreter, and it is not answering a script's own question about the time.
bool readsClockForDeadline(Address caller);
// The modules `time` and `_ctypes` ask for the date as they are made, and keep nothing of the answer.
// `module` is the one that is being imported, or empty for any other event.
void notePythonEvent(std::string_view module);
bool readsDateInVain();

}  // namespace mpisim::own_process
