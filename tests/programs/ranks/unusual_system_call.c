/* expect: ok ranks=2 */
#include <assert.h>
#include <mpi.h>
#include <sys/inotify.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  assert(inotify_init1(0) >= 0);
  MPI_Finalize();
  return 0;
}
