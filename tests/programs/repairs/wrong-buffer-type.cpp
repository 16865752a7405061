/* expect: error ranks=2 code=wrong-buffer-type only=check fix="Use MPI_UNSIGNED_LONG" */
/* The size of a vector is broadcast as an int. */
#include <mpi.h>
#include <vector>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  std::vector<float> samples(rank == 0 ? 5 : 0);
  std::size_t count = samples.size();
#ifdef REPAIRED
  MPI_Bcast(&count, 1, MPI_UNSIGNED_LONG, 0, MPI_COMM_WORLD);
#else
  MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
#endif
  MPI_Finalize();
}
