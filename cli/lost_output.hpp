// Output that cannot be written does not stop a command, which may have files to write too. It fails it
// in the end.
#pragma once

#include <string_view>

namespace mpisim {

// For standard output or standard error, by its descriptor.
void noteLostOutput(int stream, int error);
void printOut(std::string_view text);
void flushOutput();

// Call last in main. If output was lost, it says so and gives status 2. After a closed pipe, a command that
// would succeed ends silently by SIGPIPE, as other tools do.
int statusAfterOutput(int status);

}  // namespace mpisim
