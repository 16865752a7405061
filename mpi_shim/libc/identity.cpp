// What a rank can learn about itself and its machine: the same on every run, and on every host.
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "mpi_shim/libc/boot_memory.hpp"
#include "mpi_shim/libc/process.hpp"
#include "mpi_shim/libc/redirections.hpp"
#include "mpi_shim/threads/process_threads.hpp"
#include "simcore/base/fingerprint.hpp"
#include "simcore/base/random_bits.hpp"
#include "simcore/process/own_process.hpp"
#include "simcore/process/python_host_name.hpp"
#include "simcore/protocol/port.hpp"

namespace mpisim::libc {
namespace {

constexpr int kLauncherId = 9999;
// Where ids reach the kernel, they must be none that a real process can have.
constexpr int kOwnLauncherId = 4'999'999;

long describeSystem(utsname& names) {
  names = {.sysname = "Linux", .release = "6.1.0", .version = "mpisim"};
  std::strcpy(names.machine, kProcessorName);
  const int node = own_process::mayReadHostName() ? port::nodeOf(this_rank::id())
                                                  : Engine::active->nodeUnasked(this_rank::id());
  port::nodeName(node).copy(names.nodename, sizeof names.nodename - 1);
  return 0;
}

long describeMemory(struct sysinfo& memory) {
  constexpr std::size_t kNodeMemory = 16 * kGiB;
  memory = {.totalram = kNodeMemory, .freeram = kNodeMemory, .procs = 1, .mem_unit = 1};
  return 0;
}

long allowedProcessors(std::span<std::byte> mask) {
  std::fill(mask.begin(), mask.end(), std::byte{});
  const std::size_t count = std::min<std::size_t>(threads::processors(), mask.size() * CHAR_BIT);
  for (std::size_t bit = 0; bit < count; ++bit) mask[bit / CHAR_BIT] |= std::byte{1} << bit % CHAR_BIT;
  return static_cast<long>(mask.size());
}

int countProcessors() {
  if (runningAsRank) return threads::processors();
  cpu_set_t allowed{};
  machine::systemCall(SYS_sched_getaffinity, 0, sizeof allowed, &allowed);
  return std::max(CPU_COUNT(&allowed), 1);
}

int ownProcessor() {
  return runningAsRank ? static_cast<int>(this_rank::threads.running % threads::processors()) : 0;
}

void drawRandomBytes(std::byte* bytes, std::size_t size) {
  if (runningAsRank) fillWithRandomBytes({bytes, size});
}

unsigned drawRandomWord() {
  unsigned value = 0;
  drawRandomBytes(reinterpret_cast<std::byte*>(&value), sizeof value);
  return value;
}

unsigned drawRandomBelow(unsigned limit) { return std::uint64_t{drawRandomWord()} * limit >> 32; }

}  // namespace

int processId() {
  if (!this_rank::hasOwnProcess) return kLauncherId + 1 + this_rank::id();
  return kOwnLauncherId + 1 + this_rank::id() +
         static_cast<int>(own_process::serialNumber() % 100'000) * 10'000;
}

void fillWithRandomBytes(std::span<std::byte> bytes) {
  const std::int64_t stream = this_rank::hasOwnProcess ? own_process::randomStream() : this_rank::id();
  for (std::size_t done = 0; done < bytes.size(); done += sizeof(std::uint64_t)) {
    const std::uint64_t word = randomBits({stream, static_cast<std::int64_t>(process().randomWordsDrawn++)});
    std::memcpy(&bytes[done], &word, std::min(sizeof word, bytes.size() - done));
  }
}

std::optional<long> identityCall(const SystemCall& call) {
  switch (call.number()) {
    case SYS_getpid:
      return processId();
    case SYS_gettid:
      return processId() + static_cast<long>(this_rank::threads.running) * port::worldSize();
    case SYS_getppid:
    case SYS_getpgid:
    case SYS_getsid:
      return this_rank::hasOwnProcess ? kOwnLauncherId : kLauncherId;
    case SYS_uname:
      return describeSystem(*call.at<utsname*>(0));
    case SYS_sysinfo:
      return describeMemory(*call.at<struct sysinfo*>(0));
    case SYS_getrandom:
      fillWithRandomBytes({call.at<std::byte*>(0), call.at<std::size_t>(1)});
      return call.at<long>(1);
    case SYS_sched_getaffinity:
      return allowedProcessors({call.at<std::byte*>(2), call.at<unsigned>(1)});
    case SYS_getcpu:
      for (unsigned* place : {call.at<unsigned*>(0), call.at<unsigned*>(1)}) {
        if (place) *place = 0;
      }
      return 0;
    case SYS_umask:
      return 022;
    case SYS_prlimit64: {
      rlimit limit{};
      const long result = machine::systemCall(SYS_prlimit64, 0, call.at<int>(1), nullptr, &limit);
      if (auto* old = call.at<rlimit*>(3)) *old = limit;
      return result;
    }
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid:
      return machine::systemCall(call.number());
    default:
      return std::nullopt;
  }
}

// Libraries such as OpenBLAS size their pools of threads as they are loaded, before anything is redirected.

MPISIM_INTERPOSE long sysconf(int name) noexcept {
  static auto* const real = original<long(int)>("sysconf");
  const bool countsProcessors = name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN;
  return countsProcessors && boot_memory::open ? threads::processors() : real(name);
}

MPISIM_INTERPOSE int sched_getaffinity(pid_t process, std::size_t size, cpu_set_t* set) noexcept {
  if (runningAsRank || boot_memory::open) {
    allowedProcessors({reinterpret_cast<std::byte*>(set), size});
    return 0;
  }
  std::memset(set, 0, size);
  return withErrno(machine::systemCall(SYS_sched_getaffinity, process, size, set)) < 0 ? -1 : 0;
}

void redirectIdentity(Runtimes& runtimes) {
  runtimes.c.redirect({
      {"get_nprocs", countProcessors},
      {"get_nprocs_conf", countProcessors},
      {"sched_getcpu", ownProcessor},
      {"arc4random", drawRandomWord},
      {"arc4random_buf", drawRandomBytes},
      {"arc4random_uniform", drawRandomBelow},
  });
  runtimes.cxx.redirect({{"_ZNSt13random_device9_M_getvalEv", drawRandomWord}});
}

}  // namespace mpisim::libc
