/* Kernels that were written after the processor model, to test it. Fit none of its constants to them.
   Usage: unseen NAME SIZE */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double start;

static unsigned draw(void) {
  static unsigned long state = 1;
  return (state = state * 6364136223846793005 + 1442695040888963407) >> 33;
}

static double *doubles(long count) {
  double *values = malloc(count * sizeof *values);
  for (long i = 0; i < count; i++) values[i] = draw() % 1000 + 1;
  return values;
}

static double life(long n) {
  char *old = malloc(n * n), *new = calloc(n, n);
  for (long i = 0; i < n * n; i++) old[i] = draw() % 2;
  start = MPI_Wtime();
  for (long pass = 0; pass < 20000000 / (n * n); pass++) {
    for (long i = n + 1; i < n * n - n - 1; i++) {
      const int around = old[i - n - 1] + old[i - n] + old[i - n + 1] + old[i - 1] + old[i + 1] + old[i + n - 1] +
                         old[i + n] + old[i + n + 1];
      new[i] = around == 3 || (around == 2 && old[i]);
    }
    char *kept = old;
    old = new;
    new = kept;
  }
  return old[n * n / 2];
}

static double heat(long n) {
  double *old = doubles(n * n * n), *new = doubles(n * n * n);
  start = MPI_Wtime();
  for (long pass = 0; pass < 50000000 / (n * n * n); pass++) {
    for (long z = 1; z < n - 1; z++)
      for (long y = 1; y < n - 1; y++)
        for (long i = (z * n + y) * n + 1; i < (z * n + y + 1) * n - 1; i++)
          new[i] = 0.4 * old[i] + 0.1 * (old[i - 1] + old[i + 1] + old[i - n] + old[i + n] + old[i - n * n] + old[i + n * n]);
    double *kept = old;
    old = new;
    new = kept;
  }
  return old[n * n + n + 1];
}

static double fft(long n) {
  double *z = doubles(2 * n);
  start = MPI_Wtime();
  for (long pass = 0; pass < 2097152 / n; pass++) {
    for (long half = n / 2; half > 0; half /= 2) {
      const double turn_x = cos(M_PI / half), turn_y = -sin(M_PI / half);
      for (long first = 0; first < n; first += 2 * half) {
        double wx = M_SQRT1_2, wy = 0;
        for (double *a = z + 2 * first, *b = a + 2 * half; a < z + 2 * (first + half); a += 2, b += 2) {
          const double dx = a[0] - b[0], dy = a[1] - b[1], next = wx * turn_x - wy * turn_y;
          a[0] = M_SQRT1_2 * (a[0] + b[0]);
          a[1] = M_SQRT1_2 * (a[1] + b[1]);
          b[0] = dx * wx - dy * wy;
          b[1] = dx * wy + dy * wx;
          wy = wx * turn_y + wy * turn_x;
          wx = next;
        }
      }
    }
  }
  return z[2];
}

static double sieve(long n) {
  char *crossed = malloc(n);
  long primes = 0;
  memset(crossed, 1, n);
  start = MPI_Wtime();
  for (long i = 2; i < n; i++) {
    if (crossed[i] == 2) continue;
    primes++;
    for (long multiple = i * i; multiple < n; multiple += i) crossed[multiple] = 2;
  }
  return primes;
}

static double darts(long n) {
  long inside = 0;
  unsigned seed = 1;
  start = MPI_Wtime();
  for (long i = 0; i < n; i++) {
    const double x = rand_r(&seed) / (double)RAND_MAX, y = rand_r(&seed) / (double)RAND_MAX;
    if (x * x + y * y < 1) inside++;
  }
  return inside;
}

static double paths(long n) {
  double *length = doubles(n * n);
  start = MPI_Wtime();
  for (long k = 0; k < n; k++)
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++)
        if (length[i * n + k] + length[k * n + j] < length[i * n + j]) length[i * n + j] = length[i * n + k] + length[k * n + j];
  return length[n - 1];
}

static double edits(long n) {
  double *a = doubles(n), *b = doubles(n);
  int *row = calloc(n + 1, sizeof *row);
  start = MPI_Wtime();
  for (long i = 1; i <= n; i++) {
    int diagonal = row[0]++;
    for (long j = 1; j <= n; j++) {
      const int gap = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1, change = diagonal + (a[i - 1] != b[j - 1]);
      diagonal = row[j];
      row[j] = gap < change ? gap : change;
    }
  }
  return row[n];
}

static long place_queens(int n, int row, int *columns) {
  long ways = row == n;
  for (int column = 0; row < n && column < n; column++) {
    int above = 0;
    while (above < row && columns[above] != column && abs(columns[above] - column) != row - above) above++;
    columns[row] = column;
    if (above == row) ways += place_queens(n, row + 1, columns);
  }
  return ways;
}

static double queens(long n) {
  int columns[32];
  start = MPI_Wtime();
  return place_queens(n, 0, columns);
}

static double gauss(long n) {
  double *a = doubles(n * n);
  for (long i = 0; i < n; i++) a[i * n + i] += 1000.0 * n;
  start = MPI_Wtime();
  for (long k = 0; k < n; k++) {
    for (long i = k + 1; i < n; i++) {
      const double factor = a[i * n + k] / a[k * n + k];
      for (long j = k; j < n; j++) a[i * n + j] -= factor * a[k * n + j];
    }
  }
  return a[n * n - 1];
}

static double breadth(long n) {
  int *edges = malloc(8 * n * sizeof *edges), *depth = malloc(n * sizeof *depth), *queue = malloc(n * sizeof *queue);
  for (long i = 0; i < 8 * n; i++) edges[i] = draw() % n;
  for (long i = 0; i < n; i++) depth[i] = queue[i] = -1;
  start = MPI_Wtime();
  long tail = 1;
  queue[0] = depth[0] = 0;
  for (long head = 0; head < tail; head++) {
    for (int k = 0; k < 8; k++) {
      const int next = edges[8L * queue[head] + k];
      if (depth[next] >= 0) continue;
      depth[next] = depth[queue[head]] + 1;
      queue[tail++] = next;
    }
  }
  return tail;
}

static void swap(double *a, double *b) {
  const double kept = *a;
  *a = *b;
  *b = kept;
}

static double heapsort(long n) {
  double *a = doubles(n);
  start = MPI_Wtime();
  for (long end = n, first = n / 2; end > 1;) {
    if (first > 0) first--; else swap(a, a + --end);
    for (long at = first, child; (child = 2 * at + 1) < end; at = child) {
      if (child + 1 < end && a[child] < a[child + 1]) child++;
      if (a[at] >= a[child]) break;
      swap(a + at, a + child);
    }
  }
  return a[n / 2];
}

static double unions(long n) {
  int *parent = malloc(n * sizeof *parent);
  long joined = 0;
  for (long i = 0; i < n; i++) parent[i] = i;
  start = MPI_Wtime();
  for (long i = 0; i < n; i++) {
    int a = draw() % n, b = draw() % n;
    while (parent[a] != a) a = parent[a] = parent[parent[a]];
    while (parent[b] != b) b = parent[b] = parent[parent[b]];
    joined += a != b;
    parent[a] = b;
  }
  return joined;
}

static double spins(long n) {
  signed char *spin = malloc(n * n);
  long flips = 0;
  for (long i = 0; i < n * n; i++) spin[i] = draw() % 2 * 2 - 1;
  start = MPI_Wtime();
  for (int step = 0; step < 5000000; step++) {
    const long i = n + draw() % (n * n - 2 * n);
    if (spin[i] * (spin[i - 1] + spin[i + 1] + spin[i - n] + spin[i + n]) > 0) continue;
    spin[i] = -spin[i];
    flips++;
  }
  return flips;
}

static double shuffle(long n) {
  double *a = doubles(n);
  start = MPI_Wtime();
  for (long i = n - 1; i > 0; i--) swap(a + i, a + draw() % (i + 1));
  return a[0];
}

static const struct {
  const char *name;
  double (*run)(long);
} kernels[] = {{"life", life},         {"heat", heat},     {"fft", fft},       {"sieve", sieve},    {"darts", darts},
               {"paths", paths},       {"edits", edits},   {"queens", queens}, {"gauss", gauss},    {"breadth", breadth},
               {"heapsort", heapsort}, {"unions", unions}, {"spins", spins},   {"shuffle", shuffle}};

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
    if (strcmp(argv[1], kernels[i].name) != 0) continue;
    const double result = kernels[i].run(atol(argv[2]));
    printf("result %g time %.6g\n", result, MPI_Wtime() - start);
  }
  return MPI_Finalize();
}
