/* expect: deadlock ranks=2 code=endless-loop */
/* Nothing can change the variable that this loop sleeps on. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
  volatile int done = 0;
  MPI_Init(&argc, &argv);
  while (!done) sleep(1); /* <- here */
  MPI_Finalize();
  return 0;
}
