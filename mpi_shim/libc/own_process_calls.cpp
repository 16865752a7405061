#include "mpi_shim/libc/own_process_calls.hpp"

#include <alloca.h>
#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <cstring>

#include "mpi_shim/libc/outside_waits.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/process/python_clock.hpp"
#include "simcore/protocol/port.hpp"
#include "simcore/ranks/host_signals.hpp"
#include "support/text.hpp"

namespace mpisim::libc {
namespace {

using machine::systemCall;

bool sameName(const char* entry, const char* other) {
  return std::strncmp(entry, other, std::strcspn(other, "=") + 1) == 0;
}

// Nothing can be preloaded into such a program.
bool isLinkedStatically(const char* path) {
  const long file = systemCall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  Elf64_Ehdr header{};
  systemCall(SYS_read, file, &header, sizeof header);
  bool isStatic = std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64;
  for (std::size_t index = 0; isStatic && index < header.e_phnum; ++index) {
    Elf64_Phdr segment{};
    systemCall(SYS_pread64, file, &segment, sizeof segment, header.e_phoff + index * sizeof segment);
    isStatic = segment.p_type != PT_INTERP;
  }
  systemCall(SYS_close, file);
  return isStatic;
}

// Python asks ldconfig where libraries are, and the other two go on to load a program in the usual way.
bool leavesFilesAlone(std::string_view staticProgram) {
  return staticProgram.ends_with("/ldconfig") || containsAny(staticProgram, {"/valgrind/", "/ld-linux"});
}

// This may be a child that shares its parent's memory, so nothing is left on the heap.
long startProgram(const char* path, char* const* arguments, char* const* environment) {
  if (port::exploring() && systemCall(SYS_faccessat, AT_FDCWD, path, F_OK) != 0 && access(path, F_OK) == 0) {
    refuse(fmt::format(
        "starting {} is not supported by `check`, under which the files that ranks write are not real",
        path));
  }
  if (port::exploring() && !leavesFilesAlone(path) && isLinkedStatically(path)) {
    refuse(fmt::format(
        "starting {} is not supported by `check`: it is linked statically, and so would use the real files",
        path));
  }
  std::size_t count = 0;
  while (environment != nullptr && environment[count] != nullptr) ++count;
  const std::span<const char* const> bindings = own_process::bindingVariables();
  auto** const complete = static_cast<const char**>(alloca((count + bindings.size() + 1) * sizeof(char*)));
  const char** end = std::copy_n(environment, count, complete);
  for (const char* binding : bindings) {
    if (std::none_of(complete, end, [&](const char* entry) { return sameName(entry, binding); }))
      *end++ = binding;
  }
  *end = nullptr;
  reachOutside();
  own_process::prepareExec();
  return systemCall(SYS_execve, path, arguments, complete);
}

long closeRange(unsigned first, unsigned last, int flags) {
  const auto reserved = static_cast<unsigned>(own_process::reservedDescriptor());
  if (first > reserved || last < reserved) return systemCall(SYS_close_range, first, last, flags);
  const long below = first < reserved ? systemCall(SYS_close_range, first, reserved - 1, flags) : 0;
  return below == 0 && last > reserved ? systemCall(SYS_close_range, reserved + 1, last, flags) : below;
}

// A child runs in real time, so whoever waits for it by the clock must really wait.
long sleepBesideChild(const SystemCall& call) {
  const bool isRelative = call.number() == SYS_nanosleep || (call.at<int>(1) & TIMER_ABSTIME) == 0;
  constexpr timespec kMoment{.tv_nsec = 20'000'000};
  const timespec* asked =
      isRelative ? call.at<const timespec*>(call.number() == SYS_nanosleep ? 0 : 2) : &kMoment;
  systemCall(SYS_nanosleep, asked, nullptr);
  return timeCall(call).value_or(0);
}

int listenOnSocket(int socket, int backlog) {
  if (runningAsRank && port::exploring() && port::worldSize() > 1) own_process::noteListening();
  return static_cast<int>(withErrno(systemCall(SYS_listen, socket, backlog)));
}

// `check` runs each rank again by itself, and a failure that comes of that is not the program's.
int connectSocket(int socket, const void* address, unsigned size) {
  const long result = systemCall(SYS_connect, socket, address, size);
  if ((result == -ECONNREFUSED || result == -EINPROGRESS) && own_process::hasAnyRankListened())
    abandonJob(
        "ranks that connect to each other through sockets are not supported by `check`; let them talk "
        "through MPI");
  return static_cast<int>(withErrno(result));
}

long setOwnAlarm(bool isSet) {
  struct sigaction action {};
  machine::setSignalAction(SIGALRM, nullptr, &action);
  if (isSet && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) refuseTimer();
  return 0;
}

std::optional<long> simulatedCall(const SystemCall& call) {
  switch (call.number()) {
    case SYS_ppoll:
      return call.at<nfds_t>(1) == 0 ? timeCall(call) : std::nullopt;
    case SYS_pselect6:
      return call.at<int>(0) == 0 ? timeCall(call) : std::nullopt;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
      return own_process::hasChildren() ? sleepBesideChild(call) : timeCall(call);
    case SYS_getpid:
    case SYS_getppid:
    case SYS_uname:
    case SYS_sysinfo:
    case SYS_getrandom:
    case SYS_sched_getaffinity:
    case SYS_getcpu:
      return identityCall(call);
    case SYS_get_mempolicy:
    case SYS_set_mempolicy:
    case SYS_mbind:
    case SYS_move_pages:
    case SYS_migrate_pages:
      return hintCall(call);
    case SYS_kill:
      if (call.at<int>(0) > 0 && call.at<int>(0) != processId()) return std::nullopt;
      // Its group is mpisim's own.
      return call.at<int>(0) < -1
                 ? std::nullopt
                 : std::optional(systemCall(SYS_kill, systemCall(SYS_getpid), call.at<int>(1)));
    case SYS_setitimer:
      return call.at<int>(0) == ITIMER_REAL && own_process::speaksForRank() && this_rank::mpiState != nullptr
                 ? std::optional(setOwnAlarm(startsTimer(call)))
                 : std::nullopt;
    case SYS_close:
      return call.at<int>(0) == own_process::reservedDescriptor() ? std::optional(-EBADF) : std::nullopt;
    case SYS_close_range:
      return closeRange(call.at<unsigned>(0), call.at<unsigned>(1), call.at<int>(2));
    case SYS_execve:
      return startProgram(call.at<const char*>(0), call.at<char* const*>(1), call.at<char* const*>(2));
    case SYS_mmap:
    case SYS_mprotect:
    case SYS_brk:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_madvise:
      ++pages::layoutChanges;
      return std::nullopt;
    default:
      return timeCall(call);
  }
}

int readOwnClock(clockid_t clock, timespec* time) {
  if (clock == CLOCK_MONOTONIC &&
      own_process::readsClockForDeadline(reinterpret_cast<Address>(__builtin_return_address(0)))) {
    *time = {kStartOfDeadlines, 0};
    return 0;
  }
  return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
}

// A fault is always reported, whatever handler the program has for it.
int setOwnAction(int signal, const struct sigaction* action, struct sigaction* previous) {
  const bool isReserved = host_signals::isReserved(signal);
  if (action != nullptr) ++pages::layoutChanges;  // only a fork would keep this
  if (isReserved && previous != nullptr) *previous = {};
  return isReserved ? 0 : static_cast<int>(withErrno(machine::setSignalAction(signal, action, previous)));
}

}  // namespace

long passToKernel(const SystemCall& call) {
  return systemCall(call.number(), call.at<long>(0), call.at<long>(1), call.at<long>(2), call.at<long>(3),
                    call.at<long>(4), call.at<long>(5));
}

long ownProcessCall(const SystemCall& call) {
  for (const auto topic : {standInCall, ownPathCall, simulatedCall, outsideCall}) {
    if (const std::optional<long> result = topic(call)) return *result;
  }
  if (call.number() == SYS_read || call.number() == SYS_pread64) ++this_rank::realFileUses;
  constexpr std::array kWrites{SYS_write,     SYS_pwrite64, SYS_writev,         SYS_pwritev,
                               SYS_ftruncate, SYS_sendfile, SYS_copy_file_range};
  if (std::ranges::find(kWrites, call.number()) != kWrites.end()) reachOutside();
  return passToKernel(call);
}

void redirectOwnProcess(Runtimes& runtimes) {
  runtimes.c.redirect({{"sigaction", setOwnAction},
                       {"clock_gettime", readOwnClock},
                       {"listen", listenOnSocket},
                       {"connect", connectSocket}});
}

}  // namespace mpisim::libc
