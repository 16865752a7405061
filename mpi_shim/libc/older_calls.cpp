#include "mpi_shim/libc/older_calls.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/time.h>

namespace mpisim::libc::older {
namespace {

constexpr long kHere = AT_FDCWD;

template <class... Arguments>
long make(long number, Arguments... arguments) {
  const std::array<long, 6> words{(long)arguments...};
  return dispatch(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

}  // namespace

long open(const SystemCall& call) { return make(SYS_openat, kHere, call[0], call[1], call[2]); }
long creat(const SystemCall& call) {
  return make(SYS_openat, kHere, call[0], O_WRONLY | O_CREAT | O_TRUNC, call[1]);
}
long stat(const SystemCall& call) { return make(SYS_newfstatat, kHere, call[0], call[1], 0); }
long lstat(const SystemCall& call) {
  return make(SYS_newfstatat, kHere, call[0], call[1], AT_SYMLINK_NOFOLLOW);
}
long access(const SystemCall& call) { return make(SYS_faccessat, kHere, call[0], call[1]); }
long readlink(const SystemCall& call) { return make(SYS_readlinkat, kHere, call[0], call[1], call[2]); }
long unlink(const SystemCall& call) { return make(SYS_unlinkat, kHere, call[0], 0); }
long rmdir(const SystemCall& call) { return make(SYS_unlinkat, kHere, call[0], AT_REMOVEDIR); }
long rename(const SystemCall& call) { return make(SYS_renameat, kHere, call[0], kHere, call[1]); }
long mkdir(const SystemCall& call) { return make(SYS_mkdirat, kHere, call[0], call[1]); }
long link(const SystemCall& call) { return make(SYS_linkat, kHere, call[0], kHere, call[1], 0); }
long symlink(const SystemCall& call) { return make(SYS_symlinkat, call[0], kHere, call[1]); }
long chmod(const SystemCall& call) { return make(SYS_fchmodat, kHere, call[0], call[1]); }
long chown(const SystemCall& call) { return make(SYS_fchownat, kHere, call[0], call[1], call[2], 0); }
long lchown(const SystemCall& call) {
  return make(SYS_fchownat, kHere, call[0], call[1], call[2], AT_SYMLINK_NOFOLLOW);
}
long pipe(const SystemCall& call) { return make(SYS_pipe2, call[0], 0); }
long getpgrp(const SystemCall& /*call*/) { return make(SYS_getpgid, 0); }

long dup2(const SystemCall& call) {
  if (call.at<int>(0) != call.at<int>(1)) return make(SYS_dup3, call[0], call[1], 0);
  const long flags = make(SYS_fcntl, call[0], F_GETFD);
  return flags < 0 ? flags : call.at<int>(0);
}

long poll(const SystemCall& call) {
  const int milliseconds = call.at<int>(2);
  timespec limit{milliseconds / 1000, milliseconds % 1000 * 1'000'000L};
  return make(SYS_ppoll, call[0], call[1], milliseconds >= 0 ? &limit : nullptr);
}

long select(const SystemCall& call) {
  auto* limit = call.at<timeval*>(4);
  timespec left{};
  if (limit != nullptr)
    left = {limit->tv_sec + limit->tv_usec / 1'000'000, limit->tv_usec % 1'000'000 * 1000};
  const long result =
      make(SYS_pselect6, call[0], call[1], call[2], call[3], limit != nullptr ? &left : nullptr);
  if (limit != nullptr) *limit = {left.tv_sec, left.tv_nsec / 1000};
  return result;
}

long alarm(const SystemCall& call) {
  const itimerval wanted{.it_value = {.tv_sec = call.at<unsigned>(0)}};
  itimerval old{};
  make(SYS_setitimer, ITIMER_REAL, &wanted, &old);
  return old.it_value.tv_sec + (old.it_value.tv_usec != 0 ? 1 : 0);
}

long pause(const SystemCall& /*call*/) {
  std::uint64_t blocked = 0;
  make(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &blocked, sizeof blocked);
  return make(SYS_rt_sigsuspend, &blocked, sizeof blocked);
}

long time(const SystemCall& call) {
  timespec now{};
  make(SYS_clock_gettime, CLOCK_REALTIME, &now);
  if (auto* copy = call.at<time_t*>(0)) *copy = now.tv_sec;
  return now.tv_sec;
}

}  // namespace mpisim::libc::older
