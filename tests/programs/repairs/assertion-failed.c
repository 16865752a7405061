/* expect: crash ranks=3 code=assertion-failed only=check fix="name their source" */
/* The manager expects the results in the order of the ranks. */
#include <mpi.h>
#include <assert.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int word = rank;
  if (rank > 0) MPI_Send(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int sender = 1; rank == 0 && sender < 3; sender++) {
#ifdef REPAIRED
    MPI_Recv(&word, 1, MPI_INT, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#else
    MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
    assert(word == sender); /* <- here */
  }
  MPI_Finalize();
}
