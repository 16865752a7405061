/* expect: ok ranks=100 */
/* On large communicators, scans are worked out once for all ranks. */
#include "concatenation.h"

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  const long own[2] = {1, rank};
  long sums[2] = {-1, -1};
  MPI_Exscan(own, sums, 2, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  assert(rank == 0 || (sums[0] == rank && sums[1] == rank * (rank - 1) / 2));
  MPI_Scan(own, sums, 2, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  assert(sums[0] == rank + 1 && sums[1] == rank * (rank + 1) / 2);

  MPI_Op op;
  MPI_Datatype type = interval_type();
  Interval interval = {rank, 7, rank};
  MPI_Op_create(concatenate, 0, &op);
  MPI_Allreduce(MPI_IN_PLACE, &interval, 1, type, op, MPI_COMM_WORLD);
  assert(interval.first == 0 && interval.gap == 7 && interval.last == 99);
  MPI_Op_free(&op);
  MPI_Type_free(&type);

  MPI_Comm shuffled;
  int new_rank;
  MPI_Comm_split(MPI_COMM_WORLD, 0, rank * 37 % 100, &shuffled);
  MPI_Comm_rank(shuffled, &new_rank);
  assert(new_rank == rank * 37 % 100);
  MPI_Bcast(&rank, 1, MPI_INT, 37, shuffled);
  assert(rank == 1);
  MPI_Comm_free(&shuffled);
  MPI_Finalize();
  return 0;
}
