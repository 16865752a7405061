/* expect: ok ranks=2 */
#include <assert.h>
#include <mpi.h>
#include <omp.h>

int main(int argc, char **argv) {
  int provided, sum = 0, threads = 0, total;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  omp_set_num_threads(4);
#pragma omp parallel num_threads(8) reduction(+ : threads)
  {
    threads++;
#pragma omp for schedule(dynamic) reduction(+ : sum)
    for (int i = 1; i <= 100; i++) sum += i;
#pragma omp master
    MPI_Allreduce(&sum, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  assert(threads == 1 && total == 2 * 5050 && omp_get_wtime() < 1);
  MPI_Finalize();
  return 0;
}
