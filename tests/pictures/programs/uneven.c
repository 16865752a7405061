/* Rank r works for r + 1 tenths of a second, then passes 12,345 bytes around a ring. With an argument, it polls. */
#include <mpi.h>
#include <mpisim.h>
#include <stdio.h>

static char out[12345], in[12345];

int main(int argc, char** argv) {
  int rank, size, done = 0;
  MPI_Request requests[2];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Irecv(in, sizeof in, MPI_CHAR, (rank + size - 1) % size, 42, MPI_COMM_WORLD, &requests[0]);
  mpisim_compute_for(0.1 * (rank + 1));
  MPI_Isend(out, sizeof out, MPI_CHAR, (rank + 1) % size, 42, MPI_COMM_WORLD, &requests[1]);
  while (argc > 1 && !done) MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  printf("rank %d has its data\n", rank);
  printf("and ends\n");
  MPI_Finalize();
  return 0;
}
