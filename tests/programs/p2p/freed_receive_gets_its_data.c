/* expect: warning ranks=2 code=request-not-completed */
/* Messages do not overtake, so the second one shows that the first has arrived. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, first = 0, second = 0;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    for (int value = 1; value <= 2; value++) MPI_Ssend(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Irecv(&first, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request); /* <- here */
    MPI_Recv(&second, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    assert(first == 1 && second == 2);
  }
  MPI_Finalize();
  return 0;
}
