/* expect: error ranks=1 code=data-race only=check saying="`square`" */
/* One thread could take every chunk before the others begin. */
#include <assert.h>
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>

static int square, squares[16];

int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
#ifdef REPAIRED
#pragma omp parallel for schedule(dynamic) num_threads(2) private(square)
#else
#pragma omp parallel for schedule(dynamic) num_threads(2)
#endif
  for (int i = 0; i < 16; i++) {
    square = i * i; /* <- here */
    squares[i] = square;
  }
  return MPI_Finalize();
}
