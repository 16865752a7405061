// The rarer functions of libc that enter the kernel by themselves. Where the kernel cannot trap a rank's
// system calls, as under a debugger or an emulator, only a redirection keeps them from the real files and the
// real process.
#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#include <cerrno>
#include <cstring>

#include "mpi_shim/libc/process.hpp"
#include "mpi_shim/libc/redirections.hpp"

namespace mpisim::libc {
namespace {

// `syscall` is itself redirected.
template <long Number>
long bySystemCall(long a, long b, long c, long d, long e, long f) {
  return syscall(Number, a, b, c, d, e, f);
}

long setTimesAt(int folder, const char* path, const timeval* times, int flags) {
  if (!times) return syscall(SYS_utimensat, folder, path, nullptr, flags);
  const std::array<timespec, 2> exact{
      {{times[0].tv_sec, times[0].tv_usec * 1000}, {times[1].tv_sec, times[1].tv_usec * 1000}}};
  return syscall(SYS_utimensat, folder, path, exact.data(), flags);
}

long setWholeTimes(const char* path, const utimbuf* times) {
  if (!times) return setTimesAt(AT_FDCWD, path, nullptr, 0);
  const std::array<timeval, 2> finer{{{times->actime, 0}, {times->modtime, 0}}};
  return setTimesAt(AT_FDCWD, path, finer.data(), 0);
}

long getAffinity(pid_t process, std::size_t size, char* set) {
  const long filled = syscall(SYS_sched_getaffinity, process, size, set);
  if (filled < 0) return filled;
  std::memset(set + filled, 0, size - filled);
  return 0;
}

long selectWithMask(int count, fd_set* read, fd_set* write, fd_set* failed, const timespec* limit,
                    const sigset_t* mask) {
  timespec left = limit ? *limit : timespec{};
  const std::pair<const sigset_t*, std::size_t> sizedMask{mask, sizeof(std::uint64_t)};
  return syscall(SYS_pselect6, count, read, write, failed, limit ? &left : nullptr, &sizedMask);
}

}  // namespace

void redirectFileTimes(Runtimes& runtimes) {
  runtimes.c.redirect({
      {"utime", setWholeTimes},
      {"utimes",
       +[](const char* path, const timeval* times) { return setTimesAt(AT_FDCWD, path, times, 0); }},
      {"lutimes",
       +[](const char* path, const timeval* times) {
         return setTimesAt(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
       }},
      {"futimes", +[](int file, const timeval* times) { return setTimesAt(file, nullptr, times, 0); }},
      {"futimesat", +[](int folder, const char* path,
                        const timeval* times) { return setTimesAt(folder, path, times, 0); }},
      {"futimens",
       +[](int file, const timespec* times) { return syscall(SYS_utimensat, file, nullptr, times, 0); }},
  });
}

void redirectRareCalls(Runtimes& runtimes) {
  runtimes.c.redirect({
      {"fsetxattr", bySystemCall<SYS_fsetxattr>},
      {"removexattr", bySystemCall<SYS_removexattr>},
      {"lremovexattr", bySystemCall<SYS_lremovexattr>},
      {"fremovexattr", bySystemCall<SYS_fremovexattr>},
      {"preadv64v2", +[](int file, void* parts, int count, off_t offset,
                         int flags) { return syscall(SYS_preadv2, file, parts, count, offset, 0L, flags); }},
      {"pwritev64v2",
       +[](int file, void* parts, int count, off_t offset, int flags) {
         return syscall(SYS_pwritev2, file, parts, count, offset, 0L, flags);
       }},
      {"posix_fadvise64",
       +[](int file, off_t offset, off_t length, int advice) {
         return syscall(SYS_fadvise64, file, offset, length, advice) == 0 ? 0 : errno;
       }},
      {"readahead", bySystemCall<SYS_readahead>},
      {"sync_file_range", bySystemCall<SYS_sync_file_range>},
      {"syncfs", bySystemCall<SYS_syncfs>},
      {"sync", bySystemCall<SYS_sync>},
      {"statfs64", bySystemCall<SYS_statfs>},
      {"fstatfs64", bySystemCall<SYS_fstatfs>},

      {"clock_getres", bySystemCall<SYS_clock_getres>},
      {"pselect", selectWithMask},
      {"getpgrp", +[] { return syscall(SYS_getpgid, 0); }},
      {"getpgid", bySystemCall<SYS_getpgid>},
      {"getsid", bySystemCall<SYS_getsid>},
      {"getcpu",
       +[](unsigned* processor, unsigned* node) { return syscall(SYS_getcpu, processor, node, nullptr); }},
      {"umask", bySystemCall<SYS_umask>},
      {"setrlimit64",
       +[](int resource, const rlimit* limit) {
         return syscall(SYS_prlimit64, 0, resource, limit, nullptr);
       }},
      {"prlimit64", bySystemCall<SYS_prlimit64>},
      {"sched_getaffinity", getAffinity},
      {"sched_setaffinity", bySystemCall<SYS_sched_setaffinity>},
      {"sched_setscheduler", bySystemCall<SYS_sched_setscheduler>},
      {"sched_getscheduler", bySystemCall<SYS_sched_getscheduler>},
      {"sched_setparam", bySystemCall<SYS_sched_setparam>},
      {"sched_getparam", bySystemCall<SYS_sched_getparam>},
      {"setpriority", bySystemCall<SYS_setpriority>},
      {"prctl", bySystemCall<SYS_prctl>},
      {"mincore", bySystemCall<SYS_mincore>},
      {"msync", bySystemCall<SYS_msync>},
      {"mlock", bySystemCall<SYS_mlock>},
      {"mlock2", bySystemCall<SYS_mlock2>},
      {"munlock", bySystemCall<SYS_munlock>},
      {"mlockall", bySystemCall<SYS_mlockall>},
      {"munlockall", bySystemCall<SYS_munlockall>},
      {"tgkill", bySystemCall<SYS_tgkill>},
      {"sigaltstack", bySystemCall<SYS_sigaltstack>},
      {"sigsuspend",
       +[](const sigset_t* mask) { return syscall(SYS_rt_sigsuspend, mask, sizeof(std::uint64_t)); }},
      {"waitid", +[](int kind, int id, void* change,
                     int options) { return syscall(SYS_waitid, kind, id, change, options, nullptr); }},

      // These start the job again, with a process for each rank.
      {"vfork", fork},
      {"pipe", +[](int* ends) { return syscall(SYS_pipe2, ends, 0); }},
      {"pipe2", bySystemCall<SYS_pipe2>},
      {"socketpair", bySystemCall<SYS_socketpair>},
      {"shmget", bySystemCall<SYS_shmget>},
      {"semget", bySystemCall<SYS_semget>},
      {"msgget", bySystemCall<SYS_msgget>},
      {"eventfd", bySystemCall<SYS_eventfd2>},
      {"epoll_create1", bySystemCall<SYS_epoll_create1>},
      {"inotify_init1", bySystemCall<SYS_inotify_init1>},
      {"memfd_create", bySystemCall<SYS_memfd_create>},
      {"timerfd_create", bySystemCall<SYS_timerfd_create>},
      {"execveat", bySystemCall<SYS_execveat>},
      // Their arguments are not the kernel's, but only ranks call them.
      {"timer_create", bySystemCall<SYS_timer_create>},
      {"mq_open", bySystemCall<SYS_mq_open>},
  });
}

}  // namespace mpisim::libc
