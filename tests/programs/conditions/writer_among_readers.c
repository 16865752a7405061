/* expect: error ranks=3 code=sections-overlap only=check */
/* Readers may meet, and so may visitors of different sections. A reader that turns writer must be alone. */
#include <mpi.h>
#include <mpisim.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  mpisim_enter(-rank - 1);
  mpisim_enter_shared(0); /* <- here */
  if (rank > 0) mpisim_leave(0);
#ifdef REPAIRED
  MPI_Barrier(MPI_COMM_WORLD);
#endif
  if (rank == 0) {
    mpisim_enter(0);
    mpisim_leave(0);
    mpisim_leave(0);
  }
  mpisim_leave(-rank - 1);
  return MPI_Finalize();
}
