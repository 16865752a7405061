// Prints the result and the instruction count of code of many shapes. With -DSINGLE_STEP the processor
// does the counting, by trapping after each instruction.
#include <stdio.h>

volatile long mpisim_executed;
extern char __executable_start, etext;

#include "stepping.h"

static volatile int input = 9;
static long data[40];

[[gnu::noinline]] static long nothing(int) { return 0; }

[[gnu::noinline]] static long recursion(int n) { return n < 2 ? n : recursion(n - 1) + recursion(n - 2); }

static long sorting(int n) {
  for (int i = 0; i < 2 * n; ++i) data[i] = i * 7 % 11;
  for (int i = 1; i < 2 * n; ++i) {
    for (int j = i; j > 0 && data[j - 1] > data[j]; --j) {
      const long larger = data[j - 1];
      data[j - 1] = data[j];
      data[j] = larger;
    }
  }
  return data[n];
}

// The inner loop is short enough to be doubled, and ends after odd and even numbers of rounds.
static long shortLoops(int n) {
  long sum = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i * input / n; ++j) sum = 3 * sum + j;
  }
  return sum;
}

static long jumpTable(int n) {
  long sum = 1;
  for (int i = 0; i < 3 * n; ++i) {
    switch (i % n) {
      case 0:
        sum += 3;
        break;
      case 1:
        sum ^= i;
        break;
      case 2:
        sum *= 3;
        [[fallthrough]];
      case 3:
        sum -= recursion(3);
        break;
      case 4:
        continue;
      case 6:
        sum |= 5;
        break;
      default:
        ++sum;
    }
    sum += i;
  }
  return sum;
}

static long computedGoto(int n) {
  static void* const places[] = {&&even, &&odd};
  long sum = 0;
even:
  sum += 2;
odd:
  if (--n > 0) goto* places[n % 2];
  return sum;
}

// Each of these reads the flags of one instruction more than once.
static long sharedFlags(int n) {
  unsigned __int128 wide = ~0UL - 20;
  long sum = 0;
  for (int i = 0; i < n; ++i) {
    const double x = (i - 4.0) / (i - 4.0) * (i % 2);
    if (x == 0) sum += nothing(i) + 1;
    wide += i;
    if (i < n / 2) {
      sum += 10;
    } else if (i > n / 2) {
      sum += recursion(2);
    }
  }
  return sum + static_cast<long>(wide >> 64);
}

static long manyRegisters(int n) {
  long a = n, b = 1, c = 2, d = 3, e = 4, f = 5, g = 6, h = 7, p = 8, q = 9, r = 10, s = 11, t = 12;
  for (int i = 0; i < n; ++i) {
    a += b ^ i, b += c, c ^= d, d += e, e ^= f, f += g, g ^= h, h += p, p ^= q, q += r, r ^= s, s += t,
        t ^= a;
    if (a % 3 == 0) data[i] = t;
  }
  return a + b + c + d + e + f + g + h + p + q + r + s + t;
}

[[gnu::noinline]] static void throwIfLast(int i) {
  if (i == input - 1) throw i;
}

static long exceptions(int n) {
  long sum = 0;
  for (int i = 0; i <= n; ++i) {
    try {
      throwIfLast(i);
      ++sum;
    } catch (int value) {
      sum += value;
    }
  }
  return sum;
}

static long inlineAssembly(int n) {
  long sum = 0;
  for (int i = 0; i < n; ++i) ADD_THREE(sum);
  return sum;
}

// The loop is closed by a test of a register on some processors, and holds no comparison.
static long linkedList(int n) {
  static long* next[40];
  for (int i = 0; i < n; ++i) next[i] = reinterpret_cast<long*>(&next[i + 1]);
  long length = 0;
  for (long** volatile first = next, **at = first; at != nullptr; at = reinterpret_cast<long**>(*at)) {
    ADD_THREE(length);
  }
  return length;
}

[[gnu::noinline]] static long largeFrames(int n) {
  volatile long pages[20000];
  long sum = 0;
  for (int i = 1; i < n; ++i) {
    volatile long varying[100 * i];
    pages[2000 * i] = varying[i] = i;
    sum += pages[2000 * i] + varying[i];
  }
  return sum;
}

// Code that strayed in among these would change the strings.
int beforeAssembly = 1;
asm("nop");
static long strings(int n) {
  static const char* const words[] = {"one", "two", "three"};
  const char* volatile first = "zero";
  long sum = first[1];
  for (int i = 0; i < n; ++i) sum = 3 * sum + words[i % 3][2];
  return sum;
}

[[gnu::noinline]] static long count(long (*volatile shape)(int), long& result) {
  const long before = mpisim_executed;
#ifdef SINGLE_STEP
  START_STEPPING();
#else
  asm volatile("");
#endif
  result = shape(input);
  STOP_STEPPING();
  return mpisim_executed - before;
}

int main() {
  prepareStepping();
  long result = 0;
  const long overhead = count(nothing, result);
  long (*const shapes[])(int) = {recursion,    shortLoops,  strings,       sorting,    jumpTable,
                                 computedGoto, sharedFlags, manyRegisters, exceptions, inlineAssembly,
                                 linkedList,   largeFrames};
  for (const auto shape : shapes) {
    const long instructions = count(shape, result) - overhead;
    printf("%ld in %ld\n", result, instructions);
  }
}
