/* expect: deadlock ranks=3 code=collective-not-joined only=check */
/* Each rank ends the time loop by its own clock, so one may leave while the others start another reduction. */
#include <mpi.h>
#include <unistd.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  double start = MPI_Wtime();
  for (int step = 0; step < 1000 && MPI_Wtime() - start < 0.0205; step++) {
    double dt = 0.1;
    usleep(1000);
    MPI_Allreduce(MPI_IN_PLACE, &dt, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD); /* <- here */
  }
  MPI_Finalize();
}
