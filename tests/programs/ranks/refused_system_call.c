/* expect: refused ranks=1 saying="the system call inotify_init1" */
#include <mpi.h>
#include <sys/inotify.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  inotify_init1(0);
  MPI_Finalize();
  return 0;
}
