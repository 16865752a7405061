// Stands between a script and a few of the interpreter's own functions. Call these before the script starts.
#pragma once

namespace mpisim::own_process {

// For each call of sys.exit, exit and quit.
void watchPythonExits(void (*note)());
// Stops the stopwatch while an installed module is imported, and once the script has ended.
void leaveOutPythonsOwnWork();

}  // namespace mpisim::own_process
