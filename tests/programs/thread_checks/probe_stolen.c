/* expect: error ranks=2 code=message-truncated only=check */
/* Between a probe and its receive, another thread can take the message. */
#include <assert.h>
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int provided, rank, data[2] = {0};
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 1) {
    for (int count = 1; count <= 2; count++) MPI_Send(data, count, MPI_INT, 0, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
  }
#pragma omp parallel num_threads(2) private(data)
  {
    int count;
    MPI_Status status;
#ifdef REPAIRED
    MPI_Message message;
    MPI_Mprobe(1, 0, MPI_COMM_WORLD, &message, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    MPI_Mrecv(data, count, MPI_INT, &message, &status);
#else
    MPI_Probe(1, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    MPI_Recv(data, count, MPI_INT, 1, 0, MPI_COMM_WORLD, &status); /* <- here */
#endif
  }
  return MPI_Finalize();
}
