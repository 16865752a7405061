/* expect: error ranks=3 code=collective-arguments-differ fix="the same dims, periods" */
/* Only the ranks at the ends make the line periodic. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
#ifdef REPAIRED
  int periodic = 1;
#else
  int periodic = rank == 0 || rank == size - 1;
#endif
  MPI_Comm ring;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &ring); /* <- here */
  MPI_Comm_free(&ring);
  MPI_Finalize();
}
