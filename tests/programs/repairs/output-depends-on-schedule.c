/* expect: warning ranks=4 code=output-depends-on-schedule only=check fix="by their sender" */
/* Numbers of very different sizes are added as they arrive. */
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  double parts[4] = {0, 1e16, 1, -1e16}, sum = 0;
  if (rank > 0) MPI_Send(&parts[rank], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  for (int i = 1; rank == 0 && i < size; i++) {
    double part;
    MPI_Status status;
    MPI_Recv(&part, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
#ifdef REPAIRED
    parts[status.MPI_SOURCE] = part;
#else
    parts[i] = part;
#endif
  }
  for (int i = 1; i < size; i++) sum += parts[i];
  if (rank == 0) printf("%g\n", sum);
  MPI_Finalize();
}
