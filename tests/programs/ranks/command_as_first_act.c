/* expect: ok ranks=2 only=run */
/* Nothing has written to libc's variables yet, so they are still protected. */
#include <assert.h>
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  assert(system("exit 3") == 3 << 8);
  MPI_Finalize();
  return 0;
}
