// The system calls that newer ones have replaced, and that AArch64 no longer has. Each makes the newer one,
// so nothing else needs to know of them. Results are as from a system call.
#pragma once

#include "mpi_shim/libc/process.hpp"

namespace mpisim::libc::older {

// Takes the arguments of the function of libc that has its name. Those that it lacks are ignored.
using Call = long(const SystemCall& call);

Call open, creat, stat, lstat, access, readlink;
Call unlink, rmdir, rename, mkdir, link, symlink, chmod, chown, lchown;
Call dup2, pipe, poll, select, alarm, pause, time, getpgrp;

// Null unless this processor has such a call with this number.
Call* numbered(long number);

}  // namespace mpisim::libc::older
