/* expect: error ranks=2 code=data-race only=check */
/* The master sends a buffer that the other thread may still be filling. */
#include <assert.h>
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int provided, rank, out[2] = {0}, in[2];
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel num_threads(2)
  {
    out[omp_get_thread_num()] = rank;
#ifdef REPAIRED
#pragma omp barrier
#endif
#pragma omp master
    MPI_Sendrecv(out, 2, MPI_INT, 1 - rank, 0, in, 2, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
  }
  return MPI_Finalize();
}
