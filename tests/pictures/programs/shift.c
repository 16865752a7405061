/* Shares out a second of work, over a number of rounds that each pass 16 bytes around a ring. */
#include <mpi.h>
#include <mpisim.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank, size, rounds = atoi(argv[1]);
  double out[2] = {0, 0}, in[2];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc > 2 && size == atoi(argv[2])) abort();
  for (int round = 0; round < rounds; round++) {
    mpisim_compute_for(1.0 / size / rounds);
    MPI_Sendrecv(out, 2, MPI_DOUBLE, (rank + 1) % size, 5, in, 2, MPI_DOUBLE, (rank + size - 1) % size, 5,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
  return 0;
}
