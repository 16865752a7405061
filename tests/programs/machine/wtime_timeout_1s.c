/* expect: crash ranks=2 code=assertion-failed */
/* The sender sleeps for 5 s and the receiver gives up after 1 s of wall-clock time, so it times out (MPI 4.1, 9.6). */
#include <assert.h>
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int x = 1, done = 0;
  if (rank == 1) sleep(5);
  if (rank == 1) MPI_Send(&x, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    MPI_Request request;
    double start = MPI_Wtime();
    MPI_Irecv(&x, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    while (!done && MPI_Wtime() - start < 1) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    assert(done); /* <- here */
  }
  MPI_Finalize();
  return 0;
}
