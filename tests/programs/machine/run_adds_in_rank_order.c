/* expect: ok ranks=4 only=run */
/* `run` adds in rank order, so its sums repeat to the bit. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double terms[4] = {1e16, 1, 1, 1}, serial = 0, sum;
  for (int i = 0; i < 4; i++) serial += terms[i];
  MPI_Allreduce(&terms[rank], &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  assert(sum == serial);
  MPI_Finalize();
  return 0;
}
