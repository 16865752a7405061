// Code that inserted instructions could break: long jumps and tables, atomic loops, and loads of many shapes.
#include <stdio.h>

static volatile int input = 9;
static volatile unsigned cells[64];
static __thread long perThread;

#define TIMES4(code) code code code code
#define TIMES16(code) TIMES4(TIMES4(code))
#define STIR cells[sum % 64] += sum; sum = sum * 3 + cells[n];

// As compiled, a short branch gets over each body, and small entries do for the table.
__attribute__((noinline)) static unsigned farBranches(int n, unsigned sum) {
  if (n & 4) {
    TIMES16(TIMES16(STIR))
  }
  return sum;
}

__attribute__((noinline)) static unsigned farCases(int n, unsigned sum) {
#define CASE(number) \
  case number:       \
    sum ^= number;   \
    cells[number] += sum;
  switch (n) { CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9) CASE(10) CASE(11) }
  return sum;
}

static long atomics(int n) {
  static char byte;
  static short half;
  static int word;
  static long whole;
  for (int i = 0; i < n; ++i) {
    __atomic_fetch_nand(&byte, i, __ATOMIC_SEQ_CST);
    __atomic_exchange_n(&half, half - i, __ATOMIC_ACQUIRE);
    int expected = i / 2;
    whole += __atomic_compare_exchange_n(&word, &expected, word + 1, 1, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
    perThread += __atomic_fetch_add(&whole, expected, __ATOMIC_RELAXED);
  }
  return byte + half + word + whole + perThread;
}

static long widePairs(int n) {
  static __int128 pair = 1;
  __int128 sum = 0;
  for (int i = 0; i < n; ++i)
    sum += __sync_val_compare_and_swap(&pair, i % 3 ? pair : pair + ((__int128)1 << 64), pair * 999999);
  return (long)(sum >> 64) ^ (long)sum;
}

static double structures(int n) {
  static struct {
    float x, y, z;
  } points[100];
  static signed char bytes[100];
  for (int i = 0; i < 11 * n; ++i) points[i].x = i, points[i].y = 2 * i, points[i].z = bytes[i] = -i;
  for (int i = 0; i < 11 * n; ++i) points[i].x += points[i].y * points[i].z;
  double sum = 0;
  for (int i = 0; i < 11 * n; ++i) sum += points[i].x / (n + i) + bytes[i] / n;
  return sum;
}

int main(void) {
  unsigned sum = 1;
  for (int i = 0; i <= input + 3; ++i) sum = farBranches(i, farCases(i, sum));
  printf("%u %ld %ld %a %d\n", sum, atomics(input), widePairs(input), structures(input), (char)(input * 20));
  return 0;
}
