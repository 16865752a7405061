// The system calls that name a file by its path.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "mpi_shim/libc/descriptors.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::libc {
namespace {

// Absolute, or relative to where the job started. Empty if there can be no such file.
std::string locate(int folder, const char* name) {
  if (!name || name[0] == '\0') return {};
  if (name[0] == '/') return name;
  if (folder == AT_FDCWD) return process().directory.empty() ? name : process().directory + '/' + name;
  const OpenFile* opened = fileOf(folder);
  return opened ? opened->path + '/' + name : std::string();
}

std::optional<FileKind> deviceAt(const std::string& path) {
  constexpr std::array<std::pair<const char*, FileKind>, 9> kDevices{{
      {"/dev/stdin", FileKind::Input},
      {"/dev/stdout", FileKind::Output},
      {"/dev/tty", FileKind::Output},
      {"/dev/stderr", FileKind::ErrorOutput},
      {"/dev/null", FileKind::Null},
      {"/dev/zero", FileKind::Zero},
      {"/dev/random", FileKind::Random},
      {"/dev/urandom", FileKind::Random},
      {"/dev/fd/0", FileKind::Input},
  }};
  for (const auto& [name, kind] : kDevices) {
    if (path == name) return kind;
  }
  return std::nullopt;
}

long change(FileAction action, const std::string& path, int flags = 0, mode_t mode = 0) {
  return path.empty() ? -ENOENT : askFiles({.action = action, .flags = flags, .mode = mode, .path = path});
}

long openPath(const std::string& path, int flags, mode_t mode) {
  if (const auto device = deviceAt(path))
    return addDescriptor(std::make_shared<OpenFile>(OpenFile{*device, flags}));
  const bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
  const long file = change(FileAction::Open, path, flags, creates ? mode : 0);
  if (file == -EMFILE) {
    refuse(
        "the ranks together have more files open than `ulimit -Hn` allows one process; close each file "
        "before the rank's next MPI call, or raise that limit");
  }
  if (file == -ENODEV && port::exploring()) {
    refuse("opening " + path + " is not supported by `check`, which cannot undo what a device or pipe does");
  }
  if (file < 0) return file;
  return addDescriptor(std::make_shared<OpenFile>(OpenFile{FileKind::Stored, flags, file, 0, path}));
}

long statusOfPath(const std::string& path, int flags, struct stat& status) {
  if (const auto device = deviceAt(path)) return statusOf(OpenFile{*device}, status);
  if (path.empty()) return -ENOENT;
  return askStatus({.action = FileAction::StatusOfPath,
                    .flags = flags & (AT_SYMLINK_NOFOLLOW | kWithoutSize),
                    .path = path},
                   status);
}

long checkAccess(const std::string& path, int use) {
  struct stat status {};
  if (const long error = statusOfPath(path, kWithoutSize, status)) return error;
  // A file that only the schedule has belongs to the user.
  const long result = machine::systemCall(SYS_faccessat, AT_FDCWD, path.c_str(), use);
  return result == -ENOENT ? 0 : result;
}

long truncatePath(const std::string& path, off_t size) {
  const long file = change(FileAction::Open, path, O_WRONLY);
  if (file < 0) return file;
  const long result = askFiles({.action = FileAction::Truncate, .file = file, .offset = size, .path = path});
  askFiles({.action = FileAction::Close, .file = file});
  return result;
}

long renamePath(const std::string& from, const std::string& to) {
  if (from.empty() || to.empty()) return -ENOENT;
  return askFiles({.action = FileAction::Rename, .path = from, .data = to});
}

// Absolute, and without dots.
std::string tidied(std::string_view path) {
  std::string tidy;
  if (!path.starts_with('/') && this_rank::hasOwnProcess) {
    tidy = own_process::jobDirectory();
  } else if (!path.starts_with('/')) {
    tidy.resize(PATH_MAX);
    tidy.resize(std::max(machine::systemCall(SYS_getcwd, tidy.data(), tidy.size()), 1L) - 1);
  }
  if (tidy == "/") tidy.clear();
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    if (name == "..") {
      tidy.resize(tidy.empty() ? 0 : tidy.rfind('/'));
    } else if (!name.empty() && name != ".") {
      tidy.append("/").append(name);
    }
  }
  return tidy.empty() ? "/" : tidy;
}

long changeDirectory(const std::string& path) {
  struct stat status {};
  if (const long error = statusOfPath(path, kWithoutSize, status)) return error;
  if (!S_ISDIR(status.st_mode)) return -ENOTDIR;
  process().directory = tidied(path);
  return 0;
}

long copyOut(std::string_view text, char* buffer, std::size_t size) {
  return static_cast<long>(text.copy(buffer, size));
}

long currentDirectory(char* buffer, std::size_t size) {
  const std::string path = tidied(process().directory) + '\0';
  return path.size() > size ? -ERANGE : copyOut(path, buffer, size);
}

long readLink(const std::string& path, char* buffer, std::size_t size) {
  struct stat status {};
  if (const long error = statusOfPath(path, AT_SYMLINK_NOFOLLOW | kWithoutSize, status)) return error;
  if (!S_ISLNK(status.st_mode)) return -EINVAL;
  std::string target(PATH_MAX, '\0');
  const long length =
      machine::systemCall(SYS_readlinkat, AT_FDCWD, path.c_str(), target.data(), target.size());
  return length < 0 ? length : copyOut({target.data(), static_cast<std::size_t>(length)}, buffer, size);
}

void prepareLink() {
  if (port::exploring()) refuse("making a link to a file (link, symlink) is not supported by `check`");
  reachOutside();
  aboutToChangeFiles();
}

long changeMode(const std::string& path, mode_t mode) {
  reachOutside();
  if (port::exploring()) return checkAccess(path, F_OK);
  aboutToChangeFiles();
  return machine::systemCall(SYS_fchmodat, AT_FDCWD, path.c_str(), mode);
}

// By way of the older call.
long extendedStatus(const SystemCall& call) {
  struct stat status {};
  const std::array<long, 6> arguments{call.at<long>(0), call.at<long>(1), reinterpret_cast<long>(&status),
                                      call.at<long>(2)};
  if (const long error = pathCall({SYS_newfstatat, arguments.data()}).value_or(-ENOSYS)) return error;
  *call.at<struct statx*>(4) = {
      .stx_mask = STATX_BASIC_STATS,
      .stx_blksize = static_cast<unsigned>(status.st_blksize),
      .stx_nlink = static_cast<unsigned>(status.st_nlink),
      .stx_uid = status.st_uid,
      .stx_gid = status.st_gid,
      .stx_mode = static_cast<std::uint16_t>(status.st_mode),
      .stx_ino = status.st_ino,
      .stx_size = static_cast<std::uint64_t>(status.st_size),
      .stx_mtime = {status.st_mtim.tv_sec, static_cast<unsigned>(status.st_mtim.tv_nsec)}};
  return 0;
}

}  // namespace

std::string absolutePathOf(int folder, const char* name) { return tidied(locate(folder, name)); }

std::optional<long> pathCall(const SystemCall& call) {
  const auto path = [&](int index) { return locate(AT_FDCWD, call.at<const char*>(index)); };
  const auto pathAt = [&](int index) { return locate(call.at<int>(index), call.at<const char*>(index + 1)); };
  switch (call.number()) {
    case SYS_openat:
      return openPath(pathAt(0), call.at<int>(2), call.at<mode_t>(3));
    case SYS_newfstatat:
      if (call.at<int>(3) & AT_EMPTY_PATH && pathAt(0).empty()) {
        const OpenFile* file = fileOf(call.at<int>(0));
        return file ? statusOf(*file, *call.at<struct stat*>(2)) : -EBADF;
      }
      return statusOfPath(pathAt(0), call.at<int>(3), *call.at<struct stat*>(2));
    case SYS_faccessat:
    case SYS_faccessat2:
      return checkAccess(pathAt(0), call.at<int>(2));
    case SYS_truncate:
      return truncatePath(path(0), call.at<off_t>(1));
    case SYS_unlinkat:
      return change(FileAction::Remove, pathAt(0), call.at<int>(2));
    case SYS_renameat:
      return renamePath(pathAt(0), pathAt(2));
    case SYS_mkdirat:
      return change(FileAction::MakeFolder, pathAt(0), 0, call.at<mode_t>(2));
    case SYS_chdir:
      return changeDirectory(path(0));
    case SYS_fchdir:
      return changeDirectory(locate(call.at<int>(0), "."));
    case SYS_getcwd:
      return currentDirectory(call.at<char*>(0), call.at<std::size_t>(1));
    case SYS_readlinkat:
      return readLink(pathAt(0), call.at<char*>(2), call.at<std::size_t>(3));
    case SYS_linkat:
      prepareLink();
      return machine::systemCall(SYS_linkat, AT_FDCWD, pathAt(0).c_str(), AT_FDCWD, pathAt(2).c_str(),
                                 call.at<int>(4));
    case SYS_symlinkat:
      prepareLink();
      return machine::systemCall(SYS_symlinkat, call[0], AT_FDCWD, pathAt(1).c_str());
    case SYS_fchmodat:
      return changeMode(pathAt(0), call.at<mode_t>(2));
    case SYS_utimensat:
    case SYS_sync:
      return 0;
    case SYS_statx:
      return extendedStatus(call);
    case SYS_renameat2:
      return call.at<int>(4) != 0 ? -EINVAL : renamePath(pathAt(0), pathAt(2));
    // Libraries fall back on the simpler calls.
    case SYS_statfs:
    case SYS_fstatfs:
    case SYS_sendfile:
    case SYS_copy_file_range:
      return -ENOSYS;
    default:
      return std::nullopt;
  }
}

}  // namespace mpisim::libc
