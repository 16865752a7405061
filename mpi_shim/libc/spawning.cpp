// The engine starts processes while ranks live: for their shell commands, and to read a platform again.
#include <spawn.h>

#include "mpi_shim/libc/process.hpp"

namespace mpisim::libc {

// glibc 2.41 takes a lock in here with all signals blocked, when a write to a protected page is fatal.
MPISIM_INTERPOSE int posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                                 const posix_spawnattr_t* attributes, char* const arguments[],
                                 char* const environment[]) {
  if (runningAsRank && !this_rank::hasOwnProcess) needOwnProcess("posix_spawn()");
  if (!runningAsRank) this_rank::unprotectLibraries();
  return original<decltype(posix_spawn)>("posix_spawn")(child, path, actions, attributes, arguments,
                                                        environment);
}

}  // namespace mpisim::libc
