/* expect: ok ranks=3 */
/* Printed timings differ between machines, and generous limits hold on all of them. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const double start = MPI_Wtime();
  usleep(100000);
  MPI_Barrier(MPI_COMM_WORLD);
  double own = MPI_Wtime() - start, longest;
  assert(own >= 0.1 && own < 0.2 && clock() < CLOCKS_PER_SEC);
  MPI_Reduce(&own, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%.9f s\n", longest);
  int value = 0, done = 0;
  if (rank == 1) {
    sleep(1);
    MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  } else if (rank == 0) {
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    while (!done && MPI_Wtime() - start < 5) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (!done) MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
  return 0;
}
