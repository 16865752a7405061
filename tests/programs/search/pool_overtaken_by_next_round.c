/* expect: crash ranks=3 code=assertion-failed only=check */
/* Nothing keeps a sender's second message from the receives that were meant for the first round. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, got[2];
  MPI_Request requests[2];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int round = 0; round < 2; round++) {
    if (rank > 0) {
      MPI_Ssend(&round, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
      continue;
    }
    for (int i = 0; i < 2; i++) MPI_Irecv(&got[i], 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    assert(got[0] == round && got[1] == round);
  }
  MPI_Finalize();
  return 0;
}
