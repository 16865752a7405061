/* Prints variables that were never set, each after library calls have used the stack below it. */
#include <alloca.h>
#include <mpi.h>
#include <stdio.h>

static volatile int size = 3000;

/* Keeps an optimiser from seeing that the memory is unset. */
static void (*volatile touch)(void *);
static void leave(void *memory) { (void)memory; }

static void show(const char *name, const unsigned char *bytes, int count) {
  int others = 0;
  for (int i = 0; i < count; i++) others += bytes[i] != bytes[0];
  printf("%s %x %d\n", name, bytes[0], others);
}

#define SHOW(name, type, count)                            \
  __attribute__((noinline)) static void name(void) {       \
    type unset[count];                                     \
    touch(unset);                                          \
    show(#name, (unsigned char *)unset, (int)sizeof unset); \
  }
SHOW(scalar, int, 1)
SHOW(small, double, 9)
SHOW(medium, char, 1000)
SHOW(pages, char, 10000)
SHOW(large, double, 100000)
SHOW(short_vla, char, size / 100)
SHOW(long_vla, int, size)

__attribute__((noinline)) static int leaf(int index) {
  volatile unsigned char unset[40];
  return unset[index];
}

int main(int argc, char **argv) {
  touch = leave;
  MPI_Init(&argc, &argv);
  void (*const shows[])(void) = {scalar, small, medium, pages, large, short_vla, long_vla};
  for (int i = 0; i < 7; i++) {
    MPI_Barrier(MPI_COMM_WORLD);
    shows[i]();
  }
  unsigned char *taken = alloca(size);
  touch(taken);
  show("alloca", taken, size);
  printf("leaf %x\n", leaf(size % 40));
  return MPI_Finalize();
}
