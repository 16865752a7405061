/* expect: warning ranks=2 code=tag-not-portable fix="keep the tag small" */
/* The tag is made of the step and the sender. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int theirs, step = 50;
#ifdef REPAIRED
  const int tag = step % 32768;
#else
  const int tag = 1000 * step;
#endif
  MPI_Sendrecv(&rank, 1, MPI_INT, 1 - rank, tag, &theirs, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
  MPI_Finalize();
}
