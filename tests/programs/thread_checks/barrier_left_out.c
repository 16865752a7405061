/* expect: error ranks=1 code=data-race only=check saying="of a block of the heap" */
/* With nowait, the second loop reads what a neighbour may not have written yet. */
#include <assert.h>
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  enum { N = 100000 };
  int provided;
  double *u = calloc(N, sizeof *u), *v = calloc(N, sizeof *v);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
#pragma omp parallel num_threads(2)
  {
#ifdef REPAIRED
#pragma omp for
#else
#pragma omp for nowait
#endif
    for (int i = 0; i < N; i++) u[i] = i; /* <- here */
#pragma omp for
    for (int i = 0; i < N; i++) v[i] = u[(i + 1) % N];
  }
  return MPI_Finalize();
}
