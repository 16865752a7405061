/* expect: ok ranks=2 */
/* MPI_ANY_SOURCE is -1 too, and may be kept in a variable or a macro, or be passed on. */
#include <assert.h>
#include <mpi.h>

#define ANYONE MPI_ANY_SOURCE

static int receive_from(int source) {
  int x;
  MPI_Recv(&x, 1, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return x;
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int left = rank - 1;
  if (rank == 0) left = MPI_ANY_SOURCE;
  for (int i = 0; rank == 1 && i < 3; i++) MPI_Send(&i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    int x;
    MPI_Recv(&x, 1, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&x, 1, MPI_INT, ANYONE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    assert(receive_from(ANYONE) == 2);
  }
  MPI_Finalize();
  return 0;
}
