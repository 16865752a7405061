/* expect: deadlock ranks=2 code=send-needs-buffering fix="Receive the message before the collective" */
/* The receive comes only after the barrier. */
#include <mpi.h>
enum { N = 100000 };
static int data[N];
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) MPI_Send(data, N, MPI_INT, 1, 0, MPI_COMM_WORLD); /* <- here */
#ifndef REPAIRED
  MPI_Barrier(MPI_COMM_WORLD);
#endif
  if (rank == 1) MPI_Recv(data, N, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#ifdef REPAIRED
  MPI_Barrier(MPI_COMM_WORLD);
#endif
  MPI_Finalize();
}
