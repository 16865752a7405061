#include "simcore/files/stand_in.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>

namespace mpisim::stand_in {
namespace {

constexpr mode_t kMark = S_IFREG | S_ISVTX | S_IRUSR | S_IWUSR | S_IXGRP;
constexpr mode_t kKindBits = S_IRWXO;

}  // namespace

int make(FileKind kind, int flags) {
  const int descriptor = memfd_create("mpisim-file", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
  if (descriptor < 0) return -errno;
  fchmod(descriptor, kMark | static_cast<mode_t>(kind));
  // Programs that mpisim is not in really write there.
  if (kind == FileKind::Output || kind == FileKind::ErrorOutput) fcntl(descriptor, F_SETFL, O_APPEND);
  return descriptor;
}

std::optional<FileKind> kindOf(const struct stat& status) {
  if ((status.st_mode & ~kKindBits) != kMark || status.st_nlink != 0) return std::nullopt;
  return static_cast<FileKind>(status.st_mode & kKindBits);
}

}  // namespace mpisim::stand_in
