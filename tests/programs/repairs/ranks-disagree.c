/* expect: error ranks=3 code=ranks-disagree fix="decide only when" */
/* Each rank settles on the best bid before the last has come. */
#include <mpi.h>
#include <mpisim.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int bid = 7 * rank % 5, bids[3] = {bid, bid, bid}, best = 0;
  MPI_Request request;
  int arrived[3];
  MPI_Iallgather(&bid, 1, MPI_INT, arrived, 1, MPI_INT, MPI_COMM_WORLD, &request);
#ifdef REPAIRED
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < 3; i++) bids[i] = arrived[i];
#endif
  for (int i = 0; i < 3; i++) best = bids[i] > best ? bids[i] : best;
  mpisim_agree(0, best); /* <- here */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
