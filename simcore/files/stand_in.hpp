// In a rank's own process all descriptors are the kernel's. A simulated file has a *stand-in* among them: an
// unnamed file whose mode tells its kind. So dup, fork and exec treat it as they would the real one.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>

namespace mpisim {

enum class FileKind : std::uint8_t { Stored, Input, Output, ErrorOutput, Null, Zero, Random };

namespace stand_in {

// `flags` may have O_CLOEXEC. The result is as from a system call.
int make(FileKind kind, int flags);
std::optional<FileKind> kindOf(const struct stat& status);

}  // namespace stand_in
}  // namespace mpisim
