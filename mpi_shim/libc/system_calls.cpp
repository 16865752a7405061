// Every system call of a rank arrives here: from a redirected function of libc, which is quick and works
// on any kernel, or else trapped by the kernel.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "mpi_shim/libc/libc.hpp"
#include "mpi_shim/libc/process.hpp"
#include "mpi_shim/libc/redirections.hpp"
#include "mpi_shim/threads/process_threads.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::libc {
namespace {

std::string nameOfUnsupported(long number) {
  switch (number) {
    case SYS_clone:
    case SYS_clone3:
      return "starting a process (fork, posix_spawn)";
    case SYS_execve:
    case SYS_execveat:
      return "exec";
    case SYS_pipe2:
      return "pipe";
    case SYS_socket:
    case SYS_socketpair:
      return "socket";
    case SYS_shmget:
    case SYS_semget:
    case SYS_msgget:
      return "System V communication (shmget, semget, msgget)";
    case SYS_timer_create:
      return "timer_create";
    default:
      break;
  }
  static constexpr std::pair<long, const char*> kNames[] = {
#include "mpi_shim/libc/older_calls.hpp"
#include "mpi_shim/libc/own_process_calls.hpp"
#include "system_call_names.inc"
  };
  const auto* known = std::ranges::find(kNames, number, [](const auto& row) { return row.first; });
  return known != std::end(kNames) ? fmt::format("the system call {}", known->second)
                                   : fmt::format("the unknown system call {}", number);
}

// While the worker tries libc out, its system calls are listed here and do nothing.
std::vector<long>* trialCalls = nullptr;

long pretend(long number, long size) {
  trialCalls->push_back(number);
  if (number == SYS_openat) return INT_MAX;
  if (number == SYS_fstat || number == SYS_newfstatat) return -EBADF;
  return number == SYS_write ? size : 0;
}

// Stands in for a function that takes the arguments of its system call. Those that it lacks are ignored.
template <long Number>
long forward(long a, long b, long c, long d, long e, long f) {
  return withErrno(dispatch(Number, a, b, c, d, e, f));
}

template <older::Call* kCall>
long forwardOlder(long a, long b, long c, long d, long e) {
  const std::array arguments{a, b, c, d, e};
  return withErrno(kCall({0, arguments.data()}));
}

// As forward, for the functions that return their error.
template <long Number>
long forwardReturningError(long a, long b, long c, long d) {
  return -dispatch(Number, a, b, c, d, 0, 0);
}

long setSignalMask(long how, long set, long old) {
  return -dispatch(SYS_rt_sigprocmask, how, set, old, sizeof(std::uint64_t), 0, 0);
}

// The kernel would change the caller's limit.
long pollWithMask(long files, long count, const timespec* limit, long mask) {
  timespec left = limit != nullptr ? *limit : timespec{};
  return forward<SYS_ppoll>(files, count, limit != nullptr ? reinterpret_cast<long>(&left) : 0, mask,
                            sizeof(std::uint64_t), 0);
}

char* getDirectory(char* buffer, std::size_t size) {
  if (!buffer && size == 0) size = PATH_MAX;
  char* path = buffer ? buffer : static_cast<char*>(std::malloc(size));
  if (path && forward<SYS_getcwd>(reinterpret_cast<long>(path), static_cast<long>(size), 0, 0, 0, 0) > 0)
    return path;
  if (!buffer) std::free(path);
  return nullptr;
}

// The flags are libc's own business on older kernels, and matter only to programs that change their user.
long forwardAccess(long folder, long path, long use) {
  return forward<SYS_faccessat>(folder, path, use, 0, 0, 0);
}

int allocateInFile(int descriptor, off_t offset, off_t length) {
  struct stat status {};
  const bool failed = fstat(descriptor, &status) != 0 ||
                      (status.st_size < offset + length && ftruncate(descriptor, offset + length) != 0);
  return failed ? errno : 0;
}

long drawEntropy(long bytes, long size) {
  return std::min(forward<SYS_getrandom>(bytes, size, 0, 0, 0, 0), 0L);
}

long anySystemCall(long number, long a, long b, long c, long d, long e, long f) {
  return withErrno(dispatch(number, a, b, c, d, e, f));
}

}  // namespace

long dispatch(long number, long a, long b, long c, long d, long e, long f) {
  if (!runningAsRank) return trialCalls ? pretend(number, c) : machine::enterKernel(number, a, b, c, d, e, f);
  const std::array arguments{a, b, c, d, e, f};
  return simulateSystemCall(number, arguments.data());
}

long withErrno(long result) {
  if (!machine::failed(result)) return result;
  errno = static_cast<int>(-result);
  return -1;
}

void refuse(const std::string& message) {
  port::refuse(message, {(EngineScope(), Engine::active->seat.siteOf(this_rank::id())), 0});
}

void aboutToChangeFiles(const FileChange& change) {
  static bool hasWayBack = true;
  const EngineScope scope;
  if (mayNeedProcesses) startAgainAsProcesses();
  hasWayBack = hasWayBack && noteChangeOfFiles(change);
}

void needOwnProcess(const std::string& what) {
  reachOutside();
  (EngineScope(), startAgainAsProcesses());
  refuse(what +
         " needs a process for each rank, but the program has changed files by now and cannot be started "
         "again; pass --processes");
}

void reachOutside() {
  if (onReachingOutside != nullptr) onReachingOutside();
  if (this_rank::sealed) refuse("the run is over");
}

long simulateSystemCall(long number, const long* arguments) {
  const SystemCall call(number, arguments);
  if (older::Call* translate = older::numbered(number)) return translate(call);
  if (const std::optional<long> result = threads::threadCall(call)) return *result;
  if (this_rank::hasOwnProcess) return ownProcessCall(call);
  for (const auto topic :
       {descriptorCall, timeCall, pathCall, memoryCall, identityCall, signalCall, hintCall}) {
    if (const std::optional<long> result = topic(call)) return *result;
  }
  // libc tries sockets when it looks up users and hosts, and manages without.
  if (number == SYS_socket && !programLayout->isUserCode(this_rank::backtrace().front()))
    return -EAFNOSUPPORT;
  needOwnProcess(nameOfUnsupported(number));
}

void redirectSystemCalls(Runtimes& runtimes) {
  runtimes.c.redirect({
      {"read", forward<SYS_read>},
      {"__read_nocancel", forward<SYS_read>},
      {"write", forward<SYS_write>},
      {"__write_nocancel", forward<SYS_write>},
      {"pread64", forward<SYS_pread64>},
      {"__pread64_nocancel", forward<SYS_pread64>},
      {"pwrite64", forward<SYS_pwrite64>},
      {"readv", forward<SYS_readv>},
      {"writev", forward<SYS_writev>},
      {"lseek64", forward<SYS_lseek>},
      {"open64", forwardOlder<older::open>},
      {"__open64_nocancel", forwardOlder<older::open>},
      {"openat64", forward<SYS_openat>},
      {"creat64", forwardOlder<older::creat>},
      {"close", forward<SYS_close>},
      {"__close_nocancel", forward<SYS_close>},
      {"dup", forward<SYS_dup>},
      {"dup2", forwardOlder<older::dup2>},
      {"dup3", forward<SYS_dup3>},
      {"fcntl64", forward<SYS_fcntl>},
      {"ioctl", forward<SYS_ioctl>},
      {"flock", forward<SYS_flock>},
      {"fsync", forward<SYS_fsync>},
      {"fdatasync", forward<SYS_fdatasync>},
      {"ftruncate64", forward<SYS_ftruncate>},
      {"truncate64", forward<SYS_truncate>},
      {"fstatat64", forward<SYS_newfstatat>},
      {"fstat64", forward<SYS_fstat>},
      {"stat64", forwardOlder<older::stat>},
      {"lstat64", forwardOlder<older::lstat>},
      {"access", forwardOlder<older::access>},
      {"getdents64", forward<SYS_getdents64>},
      {"unlink", forwardOlder<older::unlink>},
      {"unlinkat", forward<SYS_unlinkat>},
      {"rmdir", forwardOlder<older::rmdir>},
      {"rename", forwardOlder<older::rename>},
      {"renameat", forward<SYS_renameat>},
      {"mkdir", forwardOlder<older::mkdir>},
      {"mkdirat", forward<SYS_mkdirat>},
      {"getcwd", getDirectory},
      {"chdir", forward<SYS_chdir>},
      {"fchdir", forward<SYS_fchdir>},
      {"chmod", forwardOlder<older::chmod>},
      {"fchmod", forward<SYS_fchmod>},
      {"link", forwardOlder<older::link>},
      {"symlink", forwardOlder<older::symlink>},
      {"readlink", forwardOlder<older::readlink>},
      {"clock_gettime", forward<SYS_clock_gettime>},
      {"clock_nanosleep", forwardReturningError<SYS_clock_nanosleep>},
      {"getrusage", forward<SYS_getrusage>},
      {"times", forward<SYS_times>},
      {"poll", forwardOlder<older::poll>},
      {"ppoll", pollWithMask},
      {"select", forwardOlder<older::select>},
      {"gettid", forward<SYS_gettid>},
      {"getpid", forward<SYS_getpid>},
      {"getppid", forward<SYS_getppid>},
      {"uname", forward<SYS_uname>},
      {"getrandom", forward<SYS_getrandom>},
      {"mmap64", forward<SYS_mmap>},
      {"munmap", forward<SYS_munmap>},
      {"mremap", forward<SYS_mremap>},
      {"mprotect", forward<SYS_mprotect>},
      {"madvise", forward<SYS_madvise>},
      {"pthread_sigmask", setSignalMask},
      {"kill", forward<SYS_kill>},
      {"alarm", forwardOlder<older::alarm>},
      {"setitimer", forward<SYS_setitimer>},
      {"pause", forwardOlder<older::pause>},
      {"execve", forward<SYS_execve>},
      {"socket", forward<SYS_socket>},
      {"syscall", anySystemCall},
      {"statx", forward<SYS_statx>},
      {"readlinkat", forward<SYS_readlinkat>},
      {"faccessat", forwardAccess},
      {"renameat2", forward<SYS_renameat2>},
      {"linkat", forward<SYS_linkat>},
      {"symlinkat", forward<SYS_symlinkat>},
      {"mknodat", forward<SYS_mknodat>},
      {"fchmodat", forward<SYS_fchmodat>},
      {"chown", forwardOlder<older::chown>},
      {"lchown", forwardOlder<older::lchown>},
      {"fchown", forward<SYS_fchown>},
      {"fchownat", forward<SYS_fchownat>},
      {"setxattr", forward<SYS_setxattr>},
      {"lsetxattr", forward<SYS_lsetxattr>},
      {"utimensat", forward<SYS_utimensat>},
      {"fallocate64", forward<SYS_fallocate>},
      {"posix_fallocate", allocateInFile},  // not the same function as the next
      {"posix_fallocate64", allocateInFile},
      {"preadv64", forward<SYS_preadv>},
      {"pwritev64", forward<SYS_pwritev>},
      {"sendfile64", forward<SYS_sendfile>},
      {"copy_file_range", forward<SYS_copy_file_range>},
      {"wait4", forward<SYS_wait4>},
      {"splice", forward<SYS_splice>},
      {"close_range", forward<SYS_close_range>},
      {"sysinfo", forward<SYS_sysinfo>},
      {"getentropy", drawEntropy},
  });
}

void verifySystemCalls(const Runtime& c) {
  std::vector<long> calls;
  const auto expect = [&](const char* function, long number, const auto& call) {
    calls.clear();
    trialCalls = &calls;
    call();
    trialCalls = nullptr;
    if (std::ranges::find(calls, number) == calls.end()) {
      c.require(false, fmt::format("its function {} reaches the kernel through one that the library exports",
                                   function));
    }
  };
  FILE* stream = nullptr;
  expect("fopen", SYS_openat,
         [&] { stream = c.function<FILE*(const char*, const char*)>("fopen")("", "r+"); });
  expect("fgetc", SYS_read, [&] { c.function<int(FILE*)>("fgetc")(stream); });
  expect("fseek", SYS_lseek, [&] { c.function<int(FILE*, long, int)>("fseek")(stream, 0, SEEK_END); });
  expect("fflush", SYS_write, [&] {
    c.function<int(int, FILE*)>("fputc")(0, stream);
    c.function<int(FILE*)>("fflush")(stream);
  });
  expect("fclose", SYS_close, [&] { c.function<int(FILE*)>("fclose")(stream); });
  expect("remove", SYS_unlinkat, [&] { c.function<int(const char*)>("remove")(""); });
  expect("usleep", SYS_clock_nanosleep, [&] { c.function<int(useconds_t)>("usleep")(0); });
  expect("clock", SYS_clock_gettime, c.function<clock_t()>("clock"));
}

}  // namespace mpisim::libc
