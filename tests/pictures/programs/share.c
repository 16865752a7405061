/* Shares out as many milliseconds as its argument says. A second thread does half as much as the first. */
#include <mpi.h>
#include <mpisim.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  mpisim_compute_for(atof(argv[1]) / 1000 / size / (0.5 + 0.5 * atoi(getenv("OMP_NUM_THREADS"))));
  MPI_Finalize();
  return 0;
}
