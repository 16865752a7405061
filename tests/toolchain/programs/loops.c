/* Usage: loops NAME SIZE. Rank 0 prints the nanoseconds of one step. */
#include <fenv.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double start;
static volatile double sink;

static double *ones(long count) {
  double *values = malloc(count * sizeof *values);
  for (long i = 0; i < count; i++) values[i] = 1;
  return values;
}

static long product(long n, int by_rows) {
  double *a = ones(n * n), *b = ones(n * n), *c = ones(n * n);
  const long rows = 16;
  start = MPI_Wtime();
  for (long i = 0; i < rows; i++) {
    for (long k = 0; by_rows && k < n; k++)
      for (long j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    for (long j = 0; !by_rows && j < n; j++)
      for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
  sink = c[n];
  return rows * n * n;
}

/* Writes a matrix column by column. Its rows have n elements. */
static long scatter(long n) {
  const long rows = 256, passes = 20;
  double *a = ones(rows * n);
  start = MPI_Wtime();
  for (long pass = 0; pass < passes; pass++)
    for (long j = 0; j < n; j++)
      for (long i = 0; i < rows; i++) a[i * n + j] += pass;
  sink = a[n];
  return passes * rows * n;
}

static long triad(long n) {
  double *a = ones(n), *b = ones(n), *c = ones(n);
  const long passes = (4000000 + n - 1) / n;
  start = MPI_Wtime();
  for (long pass = 0; pass < passes; pass++)
    for (long i = 0; i < n; i++) a[i] += b[i] + 0.5 * c[i];
  sink = a[n / 2];
  return passes * n;
}

/* The first load of a node misses, and the second leads on. */
static long chase(long n) {
  struct node {
    long value;
    struct node *next;
  } *nodes = malloc(n * sizeof *nodes), *at = nodes;
  for (long i = 0; i < n; i++) nodes[i] = (struct node){i, nodes + (i * 1664525 + 1013904223) % n};
  long sum = 0;
  start = MPI_Wtime();
  for (long hop = 0; hop < 200000; hop++, at = at->next) sum += at->value;
  sink = sum;
  return 200000;
}

static long divide(long n, int dependent) {
  double x = 1;
  start = MPI_Wtime();
  for (long i = 0; dependent && i < n; i++) x = 1 + 1 / x;
  for (double i = 1; !dependent && i <= n; i++) x += 1 / i;
  sink = x;
  return n;
}

static long branch(long percent) {
  unsigned long state = 1;
  char *coins = malloc(400000);
  for (long i = 0; i < 400000; i++) coins[i] = ((state = state * 6364136223846793005 + 1) >> 33) % 100 < percent;
  start = MPI_Wtime();
  for (long i = 0; i < 400000; i++)
    if (coins[i]) sink = 1;
  return 400000;
}

/* Only the last steps of a search miss the caches. */
static long search(long n) {
  int *sorted = malloc(n * sizeof *sorted);
  unsigned long state = 1;
  for (long i = 0; i < n; i++) sorted[i] = i;
  start = MPI_Wtime();
  for (long query = 0; query < 300000; query++) {
    const long wanted = ((state = state * 6364136223846793005 + 1) >> 33) % n;
    long low = 0;
    for (long half = n / 2; half > 0; half /= 2) low += half * (sorted[low + half] <= wanted);
    sink = low;
  }
  return 300000;
}

/* Each branch is a toss, and waits for memory. */
static long probe(long n) {
  char *coins = malloc(n);
  unsigned long state = 1;
  for (long i = 0; i < n; i += 64) coins[i] = (state = state * 6364136223846793005 + 1) >> 63;
  start = MPI_Wtime();
  for (long i = 0; i < 400000; i++)
    if (coins[((state = state * 6364136223846793005 + 1) >> 33) % n / 64 * 64]) sink = 1;
  return 400000;
}

static long copy(long n) {
  double *a = ones(n), *b = ones(n);
  start = MPI_Wtime();
  for (long pass = 0; pass < 8000000 / n; pass++) sink = *(double *)memcpy(pass % 2 ? a : b, pass % 2 ? b : a, n * sizeof *a);
  return 8000000;
}

/* Exact arithmetic must raise no flag, however often it is sampled. */
static long exact(long n) {
  start = MPI_Wtime();
  feclearexcept(FE_ALL_EXCEPT);
  for (long i = 0; i < n; i++) sink += 1;
  if (fetestexcept(FE_ALL_EXCEPT)) abort();
  return n;
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char *name = argv[1];
  const long n = atol(argv[2]);
  const long steps = !strcmp(name, "rows")      ? product(n, 1)
                     : !strcmp(name, "columns") ? product(n, 0)
                     : !strcmp(name, "scatter") ? scatter(n)
                     : !strcmp(name, "triad")   ? triad(n)
                     : !strcmp(name, "chase")   ? chase(n)
                     : !strcmp(name, "chain")   ? divide(n, 1)
                     : !strcmp(name, "divide")  ? divide(n, 0)
                     : !strcmp(name, "branch")  ? branch(n)
                     : !strcmp(name, "search")  ? search(n)
                     : !strcmp(name, "probe")   ? probe(n)
                     : !strcmp(name, "copy")    ? copy(n)
                                                : exact(n);
  const double mine = (MPI_Wtime() - start) / steps * 1e9;
  double slowest;
  MPI_Reduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%.9g\n", slowest);
  return MPI_Finalize();
}
