// What the system lets this process use, and words that name a limit to the user.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace mpisim {

// `resource` is RLIMIT_AS, _DATA, _FSIZE, _CPU, _NOFILE or _NPROC. Empty if it has no limit.
std::optional<std::uint64_t> limitOn(int resource);
// Such as "`ulimit -n` allows 64 open files". Empty if there is no limit.
std::string limitInWords(int resource);

// For a program that failed without naming a limit: "; `ulimit -n` allows 6 open files, which may be too
// little", for each limit that is low. That on memory is low below `ampleMemory`.
std::string lowLimitsInWords(std::uint64_t ampleMemory);

struct MemoryLimit {
  std::uint64_t bytes = 0;
  std::string inWords;
};
// The least of what the machine has, and what the control groups, `ulimit -v` and `ulimit -d` allow.
MemoryLimit memoryLimit();

// The cores that this process can keep busy.
int availableCores();

// As strerror, and with the limit that causes this error.
std::string errorText(int error);

}  // namespace mpisim
