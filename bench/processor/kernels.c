/* Small programs of many kinds, for comparing simulated with real time. Usage: kernels NAME SIZE */
#include <math.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double start;

static uint64_t next_random(void) {
  static uint64_t state = 88172645463325252;
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

static double *doubles(long count) {
  double *values = malloc(count * sizeof *values);
  for (long i = 0; i < count; i++) values[i] = (next_random() % 1000 + 1) / 1000.0;
  return values;
}

static int *integers(long count, long limit) {
  int *values = malloc(count * sizeof *values);
  for (long i = 0; i < count; i++) values[i] = next_random() % limit;
  return values;
}

static double dot(long n) {
  double *a = doubles(n), *b = doubles(n), sum = 0;
  start = MPI_Wtime();
  for (long pass = 0; pass < 60000000 / n; pass++)
    for (long i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

static double integral(long n) {
  double sum = 0;
  start = MPI_Wtime();
  for (long i = 0; i < n; i++) sum += 4 / (1 + (i + 0.5) / n * ((i + 0.5) / n));
  return sum / n;
}

static double mandelbrot(long n) {
  long total = 0;
  start = MPI_Wtime();
  for (long pixel = 0; pixel < n * n; pixel++) {
    const double cx = 3.0 * (pixel % n) / n - 2, cy = 3.0 * (pixel / n) / n - 1.5;
    double x = 0, y = 0;
    for (int turn = 0; turn < 200 && x * x + y * y < 4; turn++, total++) {
      const double next = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next;
    }
  }
  return total;
}

static double bodies(long n) {
  double *x = doubles(n), *y = doubles(n), *force = doubles(n);
  start = MPI_Wtime();
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) {
      const double dx = x[j] - x[i], dy = y[j] - y[i], square = dx * dx + dy * dy + 1e-6;
      force[i] += dx / (square * sqrt(square));
    }
  }
  return force[n / 2];
}

static double histogram(long n) {
  int *counts = integers(n, 2), *keys = integers(4000000, n);
  start = MPI_Wtime();
  for (int pass = 0; pass < 4; pass++)
    for (long i = 0; i < 4000000; i++) counts[keys[i]]++;
  return counts[n / 2];
}

static double transpose(long n) {
  double *a = doubles(n * n), *b = doubles(n * n);
  start = MPI_Wtime();
  for (long pass = 0; pass < 20000000 / (n * n); pass++)
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++) b[j * n + i] += a[i * n + j];
  return b[n];
}

static void quicksort(int *values, long count) {
  if (count < 2) return;
  const int pivot = values[count / 2];
  long low = 0, high = count - 1;
  while (low <= high) {
    while (values[low] < pivot) low++;
    while (values[high] > pivot) high--;
    if (low > high) break;
    const int kept = values[low];
    values[low++] = values[high];
    values[high--] = kept;
  }
  quicksort(values, high + 1);
  quicksort(values + low, count - low);
}

static double sort(long n) {
  int *values = integers(n, 1 << 30);
  start = MPI_Wtime();
  quicksort(values, n);
  return values[n / 2];
}

static double primes(long n) {
  int found = 0;
  start = MPI_Wtime();
  for (int candidate = 2; candidate < n; candidate++) {
    int divisor = 2;
    while (divisor * divisor <= candidate && candidate % divisor != 0) divisor++;
    found += divisor * divisor > candidate;
  }
  return found;
}

static double sparse(long n) {
  double *values = doubles(8 * n), *x = doubles(n), *y = doubles(n);
  int *columns = integers(8 * n, n);
  start = MPI_Wtime();
  for (long pass = 0; pass < 4000000 / n; pass++) {
    for (long row = 0; row < n; row++) {
      double sum = 0;
      for (long k = 8 * row; k < 8 * row + 8; k++) sum += values[k] * x[columns[k]];
      y[row] += sum;
    }
  }
  return y[n / 2];
}

static double waves(long n) {
  double sum = 0;
  start = MPI_Wtime();
  for (long i = 0; i < n; i++) sum += sin(i * 1e-5) * exp(-i * 1e-7);
  return sum;
}

static double tiles(long n) {
  double *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
  start = MPI_Wtime();
  for (long rows = 0; rows < n; rows += 32)
    for (long inner = 0; inner < n; inner += 32)
      for (long columns = 0; columns < n; columns += 32)
        for (long i = rows; i < rows + 32; i++)
          for (long k = inner; k < inner + 32; k++)
            for (long j = columns; j < columns + 32; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
  return c[n];
}

static double copy(long n) {
  double *a = doubles(n), *b = doubles(n);
  start = MPI_Wtime();
  for (long pass = 0; pass < 100000000 / n; pass++) {
    memcpy(pass % 2 ? a : b, pass % 2 ? b : a, n * sizeof *a);
    a[pass % n] += 1;
  }
  return b[n / 2];
}

static unsigned draw(void) {
  static unsigned long state = 1;
  return (state = state * 6364136223846793005 + 1442695040888963407) >> 33;
}

static double search(long n) {
  long *sorted = malloc(n * sizeof *sorted), found = 0;
  for (long i = 0; i < n; i++) sorted[i] = 3 * i;
  start = MPI_Wtime();
  for (int query = 0; query < 500000; query++) {
    const long wanted = draw() % (3 * n);
    long low = 0, high = n - 1;
    while (low < high) {
      const long middle = (low + high) / 2;
      if (sorted[middle] < wanted) low = middle + 1; else high = middle;
    }
    found += sorted[low] == wanted;
  }
  return found;
}

static double tree(long n) {
  struct node {
    unsigned key;
    struct node *left, *right;
  } *root = NULL;
  long steps = 0;
  start = MPI_Wtime();
  for (long i = 0; i < n; i++) {
    const unsigned key = draw();
    struct node **place = &root;
    for (; *place != NULL; steps++) place = key < (*place)->key ? &(*place)->left : &(*place)->right;
    *place = malloc(sizeof **place);
    **place = (struct node){key};
  }
  return steps;
}

static double hashing(long n) {
  unsigned *table = malloc(2 * n * sizeof *table);
  long probes = 0;
  for (long i = 0; i < 2 * n; i++) table[i] = draw() % 2 * draw();
  start = MPI_Wtime();
  for (int query = 0; query < 3000000; query++) {
    const unsigned key = draw();
    for (long at = key % (2 * n); table[at] != 0 && table[at] != key; at = (at + 1) % (2 * n)) probes++;
  }
  return probes;
}

static const struct {
  const char *name;
  double (*run)(long);
} kernels[] = {{"dot", dot},       {"integral", integral},   {"mandelbrot", mandelbrot},
               {"bodies", bodies}, {"histogram", histogram}, {"transpose", transpose},
               {"sort", sort},     {"primes", primes},       {"sparse", sparse},
               {"waves", waves},   {"tiles", tiles},         {"copy", copy},
               {"search", search}, {"tree", tree},           {"hashing", hashing}};

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
    if (strcmp(argv[1], kernels[i].name) != 0) continue;
    const double result = kernels[i].run(atol(argv[2]));
    printf("result %g time %.6g\n", result, MPI_Wtime() - start);
  }
  return MPI_Finalize();
}
