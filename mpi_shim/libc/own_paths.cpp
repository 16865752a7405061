// Which paths a rank's own processes really reach.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <climits>
#include <cstring>

#include "mpi_shim/libc/own_process_calls.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::libc {
namespace {

struct PathUse {
  long number;
  int path;  // its place among the arguments. One before it, if any, is the folder's descriptor
  bool changes = false;

  bool hasFolder() const { return path > 0; }
};

constexpr std::array<PathUse, 19> kPathUses{{
    {SYS_openat, 1},          {SYS_newfstatat, 1},      {SYS_statx, 1},           {SYS_faccessat, 1},
    {SYS_faccessat2, 1},      {SYS_readlinkat, 1},      {SYS_truncate, 0, true},  {SYS_unlinkat, 1, true},
    {SYS_renameat, 3, true},  {SYS_renameat2, 3, true}, {SYS_mkdirat, 1, true},   {SYS_linkat, 3, true},
    {SYS_symlinkat, 2, true}, {SYS_fchmodat, 1, true},  {SYS_utimensat, 1, true}, {SYS_mknodat, 1, true},
    {SYS_fchownat, 1, true},  {SYS_setxattr, 0, true},  {SYS_lsetxattr, 0, true},
}};

std::string realDirectory() {
  std::string path(PATH_MAX, '\0');
  path.resize(std::max(machine::systemCall(SYS_getcwd, path.data(), path.size()), 1L) - 1);
  return path;
}

bool isBelow(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

bool isOfKernel(std::string_view path) {
  return isBelow(path, "/dev") || isBelow(path, "/proc") || isBelow(path, "/sys");
}

// No schedule changes installed software, and an interpreter looks at it a thousand times as it starts.
bool isInstalled(std::string_view path) {
  for (const char* part : {"/site-packages", "/dist-packages", "/lib/python3"}) {
    if (path.find(part) != std::string_view::npos) return true;
  }
  const std::string_view job = own_process::jobDirectory();
  if (job != "/" && isBelow(path, job)) return false;
  return std::ranges::any_of(std::array{"/usr", "/lib", "/lib64", "/etc", "/bin", "/sbin"},
                             [&](const char* folder) { return isBelow(path, folder); });
}

bool changesFiles(const SystemCall& call, const PathUse& use) {
  if (call.number() != SYS_openat) return use.changes;
  const int flags = call.at<int>(use.path + 1);
  return (flags & O_ACCMODE) != O_RDONLY || flags & (O_CREAT | O_TRUNC);
}

std::optional<long> simulatedPathCall(const SystemCall& call, const std::string& path) {
  switch (call.number()) {
    case SYS_fchownat:
      return 0;
    case SYS_setxattr:
    case SYS_lsetxattr:
      return -EOPNOTSUPP;
    default:
      if (const std::optional<long> result = pathCall(call)) return result;
      refuse(fmt::format("making the pipe or device {} is not supported by `check`", path));
  }
}

// The kernel's folder follows the simulated one as far as that really exists, for the sake of other programs.
long changeOwnDirectory(const SystemCall& call) {
  ++pages::layoutChanges;  // only a fork would keep this
  const long result = pathCall(call).value_or(0);
  if (result == 0 && machine::systemCall(SYS_chdir, process().directory.c_str()) == 0) noteRealDirectory();
  return result;
}

}  // namespace

void noteRealDirectory() {
  const std::string here = realDirectory();
  process().directory = here != own_process::jobDirectory() ? here : "";
}

std::optional<long> ownPathCall(const SystemCall& call) {
  const long number = call.number();
  if (port::exploring() && (number == SYS_chdir || number == SYS_fchdir)) return changeOwnDirectory(call);
  if (port::exploring() && number == SYS_getcwd) return pathCall(call);
  const auto* use = std::ranges::find(kPathUses, number, &PathUse::number);
  if (use == kPathUses.end()) return std::nullopt;
  const int folder = use->hasFolder() ? call.at<int>(use->path - 1) : AT_FDCWD;
  const char* name = call.at<const char*>(use->path);
  if (name == nullptr || name[0] == '\0') {
    struct stat status {};
    const bool isStandIn = machine::systemCall(SYS_fstat, folder, &status) == 0 && stand_in::kindOf(status);
    return isStandIn ? simulatedPathCall(call, "") : std::nullopt;
  }
  const std::string_view given = name;
  if (given.starts_with("/dev/")) {
    const bool isSimulated = given == "/dev/urandom" || given == "/dev/random" || given == "/dev/stdout" ||
                             given == "/dev/stderr" || given == "/dev/tty";
    if (given == "/dev/stdin" && number == SYS_openat) return machine::systemCall(SYS_dup, 0);
    return isSimulated && !use->changes ? simulatedPathCall(call, name) : std::nullopt;
  }
  const bool changes = changesFiles(call, *use);
  if (!port::exploring()) {
    if (changes) reachOutside();
    ++this_rank::realFileUses;
    return std::nullopt;
  }
  const std::string path = absolutePathOf(folder, name);
  if (isOfKernel(path) || (!changes && isInstalled(path))) return std::nullopt;
  return simulatedPathCall(call, path);
}

}  // namespace mpisim::libc
