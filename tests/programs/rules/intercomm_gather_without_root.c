/* expect: error ranks=4 code=collective-mismatch saying=MPI_PROC_NULL */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, all[2];
  MPI_Comm half, both;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 5, &both);
  MPI_Gather(&rank, 1, MPI_INT, all, 1, MPI_INT, rank % 2 ? 1 : MPI_PROC_NULL, both);
  MPI_Comm_free(&both);
  MPI_Comm_free(&half);
  MPI_Finalize();
  return 0;
}
