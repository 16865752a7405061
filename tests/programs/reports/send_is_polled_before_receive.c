/* expect: deadlock ranks=2 code=send-needs-buffering fix="Wait for the send later" */
/* Polling a send is waiting for it. */
#include <mpi.h>
enum { N = 100000 };
static int out[N], in[N];
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request requests[2];
  MPI_Isend(out, N, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
#ifndef REPAIRED
  for (int done = 0; !done;) MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE); /* <- here */
#endif
  MPI_Irecv(in, N, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Finalize();
}
