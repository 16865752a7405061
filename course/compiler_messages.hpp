// What of a compiler's messages a reader gets.
#pragma once

#include <string>
#include <vector>

namespace mpisim {

std::string messagesToShow(const std::string& messages);

// One line; empty if none looks like an error.
std::string firstErrorIn(const std::string& messages);

// Only those at a place in one of the files, and the symbols that the linker missed or found twice.
std::string messagesAbout(const std::vector<std::string>& files, const std::string& messages);

// gfortran warns of each MPI routine that is given buffers of two types, and has no option for just that.
std::string withoutBufferWarnings(const std::string& messages);

}  // namespace mpisim
