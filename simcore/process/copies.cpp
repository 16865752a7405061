#include "simcore/process/copies.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "simcore/files/stand_in.hpp"
#include "simcore/ranks/machine.hpp"
#include "simcore/relay/channel.hpp"

namespace mpisim::own_process {
namespace {

using machine::systemCall;

// Not through libc, whose handlers and records would make the copy differ.
long forkSibling() {
  const long child = systemCall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
  if (child != 0) return child;
  systemCall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  systemCall(SYS_setpgid, 0, 0);
  return child;
}

Fingerprint identityOf(int descriptor, const struct stat& status) {
  if (stand_in::kindOf(status) != FileKind::Stored) {
    return Fingerprint{}.add(status.st_mode).add(status.st_nlink != 0 ? status.st_ino : 0);
  }
  std::array<std::byte, 2 * PATH_MAX> record{};
  return Fingerprint::of(
      std::span(record).first(std::max<long>(pread(descriptor, record.data(), record.size(), 0), 0)));
}

}  // namespace

std::optional<OpenFiles> OpenFiles::ofThisProcess() {
  DIR* listing = opendir("/proc/self/fd");
  if (listing == nullptr) return std::nullopt;
  std::optional<OpenFiles> files = OpenFiles();
  for (const dirent* entry = nullptr; files && (entry = readdir(listing)) != nullptr;) {
    const int descriptor = std::atoi(entry->d_name);
    struct stat status {};
    if (entry->d_name[0] == '.' || descriptor == dirfd(listing) || descriptor == relay::kChannelDescriptor ||
        fstat(descriptor, &status) != 0)
      continue;
    const std::optional<FileKind> kind = stand_in::kindOf(status);
    const bool isWritten =
        S_ISREG(status.st_mode) && !kind && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
    if (isWritten || (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) && !S_ISCHR(status.st_mode))) {
      files.reset();
      break;
    }
    files->hasStoredFile_ = files->hasStoredFile_ || kind == FileKind::Stored;
    const bool isOutput = kind == FileKind::Output || kind == FileKind::ErrorOutput;
    const long position = isOutput ? -1 : lseek(descriptor, 0, SEEK_CUR);
    if (position >= 0) files->positions_.emplace_back(descriptor, position);
    files->identity_.add(descriptor).add(identityOf(descriptor, status));
  }
  closedir(listing);
  return files;
}

void OpenFiles::rewind() const {
  for (const auto& [descriptor, position] : positions_)
    lseek(static_cast<int>(descriptor), position, SEEK_SET);
}

SleepingCopy leaveSleepingCopy() {
  const std::uint64_t all = ~std::uint64_t{};
  const std::uint64_t revival = std::uint64_t{1} << (SIGUSR1 - 1);
  std::uint64_t before = 0;
  const long engine = systemCall(SYS_getppid);
  systemCall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
  long copy = forkSibling();
  const bool isCopy = copy == 0;
  if (isCopy) {
    copy = systemCall(SYS_getpid);
    // Its siblings read its memory.
    systemCall(SYS_prctl, PR_SET_PTRACER, engine);
  }
  for (bool sleeps = isCopy; sleeps;) {
    if (systemCall(SYS_getppid) != engine) systemCall(SYS_exit_group, 0);
    if (systemCall(SYS_rt_sigtimedwait, &revival, nullptr, nullptr, sizeof revival) != SIGUSR1) continue;
    const long successor = forkSibling();
    // The engine then runs the rank again instead.
    if (successor < 0) systemCall(SYS_exit_group, 0);
    sleeps = successor != 0;
  }
  systemCall(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, sizeof all);
  return {static_cast<int>(std::max(copy, 0L)), isCopy};
}

}  // namespace mpisim::own_process
