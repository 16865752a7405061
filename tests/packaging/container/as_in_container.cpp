// as_in_container COMMAND [ARG...] runs the command without the system calls that Docker's default profile
// forbids. It also forbids system-call dispatch, which older kernels and emulators lack.
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <sstream>
#include <string>

namespace {

// Of those in Linux 6.1, but for the ones that no kernel implements any more.
constexpr const char* kForbiddenCalls =
    "_sysctl acct add_key bpf clock_settime delete_module fanotify_init finit_module fsconfig fsmount fsopen "
    "fspick get_mempolicy init_module io_uring_enter io_uring_register io_uring_setup ioperm iopl kcmp "
    "kexec_file_load kexec_load keyctl lookup_dcookie mbind migrate_pages mount mount_setattr move_mount "
    "move_pages open_by_handle_at open_tree perf_event_open personality pidfd_getfd pivot_root "
    "process_madvise "
    "quotactl quotactl_fd reboot request_key set_mempolicy set_mempolicy_home_node setdomainname sethostname "
    "setns settimeofday swapoff swapon sysfs syslog umount2 unshare uselib userfaultfd ustat vhangup";

void require(int result, const char* step) {
  if (result == 0) return;
  std::fprintf(stderr, "as_in_container: %s: %s\n", step, std::strerror(-result));
  std::exit(2);
}

void forbid(scmp_filter_ctx filter, const char* call, int error,
            std::initializer_list<scmp_arg_cmp> conditions = {}) {
  require(seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(error), seccomp_syscall_resolve_name(call),
                                 conditions.size(), conditions.begin()),
          call);
}

}  // namespace

int main(int argc, char** argv) {
  require(argc > 1 ? 0 : -EINVAL, "name a command");
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  std::istringstream calls(kForbiddenCalls);
  for (std::string call; calls >> call;) forbid(filter, call.c_str(), EPERM);
  for (const scmp_datum_t space : {CLONE_NEWNS, CLONE_NEWCGROUP, CLONE_NEWUTS, CLONE_NEWIPC, CLONE_NEWUSER,
                                   CLONE_NEWPID, CLONE_NEWNET}) {
    forbid(filter, "clone", EPERM, {{0, SCMP_CMP_MASKED_EQ, space, space}});
  }
  forbid(filter, "clone3", ENOSYS);
  forbid(filter, "prctl", EINVAL, {{0, SCMP_CMP_EQ, PR_SET_SYSCALL_USER_DISPATCH, 0}});
  require(seccomp_load(filter), "loading the filter");
  execvp(argv[1], argv + 1);
  require(-errno, argv[1]);
}
