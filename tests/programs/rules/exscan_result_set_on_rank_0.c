/* expect: ok ranks=2 */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int one = 1, offset = 0;
  MPI_Exscan(&one, &offset, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) offset = 0;
  assert(offset == rank);
  MPI_Finalize();
  return 0;
}
