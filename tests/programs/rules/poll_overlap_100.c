/* expect: crash ranks=2 code=assertion-failed only=check */
/* A test may miss any finite number of times, so the work done between polls can run past its 100 rows (MPI 4.1, 3.7.4). */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int x = 1, done = 0, rows = 0;
  if (rank == 1) MPI_Send(&x, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    MPI_Request request;
    MPI_Irecv(&x, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    while (!done) {
      rows++;
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
    assert(rows <= 100); /* <- here */
  }
  MPI_Finalize();
  return 0;
}
