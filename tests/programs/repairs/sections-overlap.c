/* expect: error ranks=3 code=sections-overlap only=check fix="once the previous rank had left" */
/* The ranks take turns to write, but nothing ends a turn. */
#include <mpi.h>
#include <mpisim.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int turn = 0; turn < size; turn++) {
    if (turn == rank) {
      mpisim_enter(1); /* <- here */
      mpisim_leave(1);
    }
#ifdef REPAIRED
    int done = 1;
    MPI_Bcast(&done, 1, MPI_INT, turn, MPI_COMM_WORLD);
#endif
  }
  MPI_Finalize();
}
