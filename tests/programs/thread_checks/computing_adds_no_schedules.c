/* expect: ok ranks=3 schedules=1 */
/* None of this is a race, and none of it a choice. */
#include <assert.h>
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>

enum { N = 3000 };
static int scratch;
#pragma omp threadprivate(scratch)

static long fibonacci(int n) {
  if (n < 2) return n;
  long a, b;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
#pragma omp task shared(b)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

int main(int argc, char **argv) {
  int provided, bins[8] = {0}, last = 0, step = 0;
  double *u = calloc(N, sizeof *u), *v = calloc(N, sizeof *v), sum = 0, most = 0, total;
  char marks[N];
  long count = 0, result = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
#pragma omp parallel num_threads(4)
  for (int round = 0; round < 3; round++) {
#pragma omp for schedule(static, 1)
    for (int i = 0; i < N; i++) u[i] = marks[i] = 1;
#pragma omp for schedule(dynamic, 7) reduction(+ : sum) reduction(max : most) lastprivate(last)
    for (int i = 1; i < N - 1; i++) {
      double *own = malloc(sizeof *own);
      scratch = last = i;
      *own = v[i] = u[i - 1] + u[i + 1];
      sum += *own;
      most = most > scratch ? most : scratch;
      free(own);
#pragma omp atomic
      bins[i % 8]++;
    }
#pragma omp master
    MPI_Allreduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#pragma omp for reduction(+ : count)
    for (int i = 0; i < N; i++) count += marks[i];
#pragma omp for ordered
    for (int i = 0; i < 8; i++) {
#pragma omp ordered
      step++;
    }
#pragma omp single
    {
#pragma omp task depend(out : result)
      result = fibonacci(8);
#pragma omp task depend(inout : result)
      result++;
    }
  }
  assert(total == 3 * 3 * 2 * (N - 2) && count == 3 * N && result == 22 && step == 24 && last == N - 2);
  free(u);
  free(v);
  return MPI_Finalize();
}
