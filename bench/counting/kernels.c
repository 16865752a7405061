/* Small loops, where counting instructions costs the most. Prints each one's best processor time. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

unsigned long mpisim_executed;

enum { kSide = 128, kLength = 4000, kSieve = 200000 };
int side = kSide - 1, length = kLength - 1;
static double a[kSide][kSide], b[kSide][kSide], c[kSide][kSide];
static int values[kLength], columns[16];
static char isPrime[kSieve];

static double sum(void) {
  long total = 0;
  for (int round = 0; round < 4000; round++) {
    values[round]++;
    for (int i = 0; i < length; i++) total += values[i];
  }
  return total;
}

static double matrix_product(void) {
  for (int round = 0; round < 8; round++)
    for (int i = 0; i < side; i++)
      for (int k = 0; k < side; k++)
        for (int j = 0; j < side; j++) c[i][j] += a[i][k] * b[k][j];
  return c[3][4];
}

static double stencil(void) {
  for (int round = 0; round < 600; round++)
    for (int i = 1; i < side; i++)
      for (int j = 1; j < side; j++) b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
  return b[5][5];
}

static double sieve(void) {
  long primes = 0;
  for (int round = 0; round < 20; round++) {
    for (int i = 0; i < kSieve; i++) isPrime[i] = 1 + i % 2;
    for (long i = 2; i < kSieve; i++) {
      if (!isPrime[i]) continue;
      primes++;
      for (long j = 2 * i; j < kSieve; j += i) isPrime[j] = 0;
    }
  }
  return primes;
}

static double insertion_sort(void) {
  unsigned state = 1;
  for (int round = 0; round < 4; round++) {
    for (int i = 0; i < length; i++) values[i] = (state = state * 1103515245 + 12345) >> 8;
    for (int i = 1; i < length; i++) {
      const int value = values[i];
      int j = i;
      for (; j > 0 && values[j - 1] > value; j--) values[j] = values[j - 1];
      values[j] = value;
    }
  }
  return values[7];
}

static double collatz(void) {
  long steps = 0;
  for (long i = 1; i < 50000; i++)
    for (long x = i; x != 1; steps++) x = x % 2 ? 3 * x + 1 : x / 2;
  return steps;
}

static int place_queens(int row, int count) {
  if (row == count) return 1;
  int ways = 0;
  for (int column = 0; column < count; column++) {
    int safe = 1;
    for (int i = 0; i < row && safe; i++) safe = columns[i] != column && abs(columns[i] - column) != row - i;
    columns[row] = column;
    if (safe) ways += place_queens(row + 1, count);
  }
  return ways;
}
static double queens(void) { return place_queens(0, 10); }

__attribute__((noinline)) long fibonacci_of(int n) {
  return n < 2 ? n : fibonacci_of(n - 1) + fibonacci_of(n - 2);
}
static double fibonacci(void) { return fibonacci_of(side / 4 + 2); }

static void measure(const char* name, double (*volatile kernel)(void)) {
  clock_t best = 0;
  for (int attempt = 0; attempt < 15; attempt++) {
    const clock_t start = clock();
    kernel();
    const clock_t taken = clock() - start;
    if (attempt == 0 || taken < best) best = taken;
  }
  printf("%s %ld\n", name, (long)best);
}
#define MEASURE(kernel) measure(#kernel, kernel)

int main(void) {
  for (int i = 0; i < kSide * kSide; i++) a[i / kSide][i % kSide] = b[i % kSide][i / kSide] = i % 7;
  MEASURE(sum);
  MEASURE(matrix_product);
  MEASURE(stencil);
  MEASURE(sieve);
  MEASURE(insertion_sort);
  MEASURE(collatz);
  MEASURE(queens);
  MEASURE(fibonacci);
}
