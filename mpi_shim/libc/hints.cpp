// System calls that only tune how the kernel places or schedules a process. They would affect all ranks, so
// they succeed and do nothing. A rank sees one memory node, and the usual scheduling.
#include <sched.h>
#include <sys/syscall.h>

#include <climits>
#include <cstring>

#include "mpi_shim/libc/process.hpp"

namespace mpisim::libc {
namespace {

long describeMemoryPolicy(const SystemCall& call) {
  constexpr long kAsksForAllowedNodes = 4;  // MPOL_F_MEMS_ALLOWED
  if (int* modeOrNode = call.at<int*>(0)) *modeOrNode = 0;
  auto* nodes = call.at<unsigned long*>(1);
  const auto bits = call.at<std::size_t>(2);
  if (!nodes || bits < 2) return 0;
  std::memset(nodes, 0, roundUp(bits - 1, sizeof *nodes * CHAR_BIT) / CHAR_BIT);
  nodes[0] = call.at<long>(4) & kAsksForAllowedNodes ? 1 : 0;
  return 0;
}

bool isRealTime(int policy) { return policy == SCHED_FIFO || policy == SCHED_RR; }

}  // namespace

std::optional<long> hintCall(const SystemCall& call) {
  switch (call.number()) {
    case SYS_get_mempolicy:
      return describeMemoryPolicy(call);
    case SYS_move_pages:
      if (int* nodes = call.at<int*>(4)) std::fill_n(nodes, call.at<std::size_t>(1), 0);
      return 0;
    case SYS_mincore:
      std::memset(call.at<void*>(2), 1,
                  roundUp(call.at<std::size_t>(1), machine::pageSize()) / machine::pageSize());
      return 0;
    case SYS_sched_getparam:
      *call.at<sched_param*>(1) = {};
      return 0;
    case SYS_sched_get_priority_min:
      return isRealTime(call.at<int>(0)) ? 1 : 0;
    case SYS_sched_get_priority_max:
      return isRealTime(call.at<int>(0)) ? 99 : 0;
    case SYS_getpriority:
      return 20;  // a niceness of 0
    case SYS_mbind:
    case SYS_set_mempolicy:
    case SYS_set_mempolicy_home_node:
    case SYS_migrate_pages:
    case SYS_mprotect:
    case SYS_msync:
    case SYS_mlock:
    case SYS_mlock2:
    case SYS_munlock:
    case SYS_mlockall:
    case SYS_munlockall:
    case SYS_membarrier:
    case SYS_sched_setaffinity:
    case SYS_sched_setscheduler:
    case SYS_sched_getscheduler:
    case SYS_sched_setparam:
    case SYS_sched_setattr:
    case SYS_setpriority:
    case SYS_ioprio_set:
    case SYS_ioprio_get:
    case SYS_setrlimit:
    case SYS_prctl:
    case SYS_sync:
      return 0;
    default:
      return std::nullopt;
  }
}

}  // namespace mpisim::libc
