/* expect: ok ranks=2 */
/* Each thread has a communicator of its own, and waits for several requests while the other does too. */
#include <assert.h>
#include <mpi.h>
#include <omp.h>

int main(int argc, char **argv) {
  int provided, rank;
  MPI_Comm own[2];
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; i < 2; i++) MPI_Comm_dup(MPI_COMM_WORLD, &own[i]);
#pragma omp parallel num_threads(2)
  {
    int lane = omp_get_thread_num() ^ rank, out = 10 * lane + rank, in, all[2];
    MPI_Request requests[3];
    MPI_Iallgather(&out, 1, MPI_INT, all, 1, MPI_INT, own[lane], &requests[0]);
    MPI_Irecv(&in, 1, MPI_INT, 1 - rank, 0, own[lane], &requests[1]);
    MPI_Issend(&out, 1, MPI_INT, 1 - rank, 0, own[lane], &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    assert(in == 10 * lane + 1 - rank && all[0] == 10 * lane && all[1] == 10 * lane + 1);
  }
  for (int i = 0; i < 2; i++) MPI_Comm_free(&own[i]);
  MPI_Finalize();
  return 0;
}
