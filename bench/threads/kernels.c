/* OpenMP kernels, from coarse to fine. The argument names one. */
#ifndef NATIVE
#include <mpi.h>
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double stencil(int side, int sweeps) {
  double *from = calloc((size_t)side * side, sizeof *from), *to = calloc((size_t)side * side, sizeof *to);
  from[side + 1] = 1;
  for (int sweep = 0; sweep < sweeps; sweep++) {
#pragma omp parallel for
    for (int i = 1; i < side - 1; i++)
      for (int j = i * side + 1; j < (i + 1) * side - 1; j++)
        to[j] = 1 + (from[j - 1] + from[j + 1] + from[j - side] + from[j + side]) / 4;
    double *old = from;
    from = to;
    to = old;
  }
  return from[side + 1];
}

static double chunks(void) {
  double sum = 0;
#pragma omp parallel for schedule(dynamic, 1000) reduction(+ : sum)
  for (int i = 0; i < 300000000; i++) sum += 1 / (1.0 + i);
  return sum;
}

static double critical(void) {
  double total = 0;
#pragma omp parallel for
  for (int i = 0; i < 1000000; i++) {
    double part = 0;
    for (int j = 0; j < 200; j++) part += 1 / (1.0 + i + j);
#pragma omp critical
    total += part;
  }
  return total;
}

static long fibonacci(int n) {
  long a, b;
  if (n < 12) return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
#pragma omp task shared(a)
  a = fibonacci(n - 1);
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

static double tasks(void) {
  long result = 0;
#pragma omp parallel
#pragma omp single
  result = fibonacci(39);
  return result;
}

int main(int argc, char **argv) {
#ifndef NATIVE
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
#endif
  if (argc < 2) return 2;
  if (strcmp(argv[1], "large") == 0) printf("%g\n", stencil(1000, 500));
  if (strcmp(argv[1], "small") == 0) printf("%g\n", stencil(64, 100000));
  if (strcmp(argv[1], "chunks") == 0) printf("%g\n", chunks());
  if (strcmp(argv[1], "critical") == 0) printf("%g\n", critical());
  if (strcmp(argv[1], "tasks") == 0) printf("%g\n", tasks());
#ifndef NATIVE
  MPI_Finalize();
#endif
  return 0;
}
