// CPython reads the monotonic clock for a deadline whenever it takes a lock. If those readings were real,
// every Python program would seem to depend on time.
#pragma once

#include "simcore/base/ids.hpp"

namespace mpisim::own_process {

// Call once the interpreter has begun to start, and before it makes its module `time`.
void watchPythonClocks();
// True if this code is the interpreter, and it is not answering a script's own question about the time.
bool readsClockForDeadline(Address caller);

}  // namespace mpisim::own_process
