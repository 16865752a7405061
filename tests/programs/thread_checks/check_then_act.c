/* expect: crash ranks=1 code=assertion-failed only=check */
/* Every access is under the lock, but the test and the change are not under the same one. */
#include <assert.h>
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int provided, seats = 1;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
#pragma omp parallel num_threads(3)
  {
    int is_free;
#pragma omp critical
    is_free = seats > 0;
#pragma omp critical
#ifdef REPAIRED
    if (seats > 0)
#endif
      seats -= is_free;
  }
  assert(seats == 0); /* <- here */
  return MPI_Finalize();
}
