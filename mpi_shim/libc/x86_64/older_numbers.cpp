#include <sys/syscall.h>

#include "mpi_shim/libc/older_calls.hpp"

namespace mpisim::libc::older {

Call* numbered(long number) {
  switch (number) {
    case SYS_open:
      return open;
    case SYS_creat:
      return creat;
    case SYS_stat:
      return stat;
    case SYS_lstat:
      return lstat;
    case SYS_access:
      return access;
    case SYS_readlink:
      return readlink;
    case SYS_unlink:
      return unlink;
    case SYS_rmdir:
      return rmdir;
    case SYS_rename:
      return rename;
    case SYS_mkdir:
      return mkdir;
    case SYS_link:
      return link;
    case SYS_symlink:
      return symlink;
    case SYS_chmod:
      return chmod;
    case SYS_chown:
      return chown;
    case SYS_lchown:
      return lchown;
    case SYS_dup2:
      return dup2;
    case SYS_pipe:
      return pipe;
    case SYS_poll:
      return poll;
    case SYS_select:
      return select;
    case SYS_alarm:
      return alarm;
    case SYS_pause:
      return pause;
    case SYS_time:
      return time;
    case SYS_getpgrp:
      return getpgrp;
    default:
      return nullptr;
  }
}

}  // namespace mpisim::libc::older
