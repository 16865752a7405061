/* expect: ok ranks=4 schedules=6 */
/* Wherever a rank keeps a count, it is its own, and goes back with the rank when `check` tries another order. */
#define _GNU_SOURCE
#include <assert.h>
#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE = 25 * 1000 * 1000, PLACES = 9 };

static int before[HUGE], between, after[HUGE / 10];
static int table[5000] = {[2500] = 42};

/* Random allocations, each filled with its own mark, never overlap, and start as zeros from calloc and as rubbish otherwise. */
static void churn(int rank) {
  enum { BLOCKS = 64 };
  unsigned char *blocks[BLOCKS] = {0};
  size_t sizes[BLOCKS] = {0};
  unsigned seed = rank;
  unsigned char *unset = malloc(1);
  for (int step = 0; step < 3000; step++) {
    const int which = rand_r(&seed) % BLOCKS, action = rand_r(&seed) % 3;
    const size_t size = 1 + rand_r(&seed) % (step % 97 ? 700 : 400000), alignment = 16u << rand_r(&seed) % 9;
    size_t kept = 0;
    if (action == 0) {
      kept = size < sizes[which] ? size : sizes[which];
      blocks[which] = realloc(blocks[which], size);
    } else {
      for (size_t i = 0; i < sizes[which]; i++) assert(blocks[which][i] == which + 1);
      free(blocks[which]);
      blocks[which] = action == 1 ? calloc(size, 1) : aligned_alloc(alignment, size);
      assert((uintptr_t)blocks[which] % (action == 1 ? 16 : alignment) == 0);
    }
    for (size_t i = 0; i < size; i++) assert(blocks[which][i] == (i < kept ? which + 1 : action == 1 ? 0 : *unset));
    memset(blocks[which], which + 1, sizes[which] = size);
  }
  for (int which = 0; which < BLOCKS; which++) free(blocks[which]);
  free(unset);
  volatile size_t tooMuch = SIZE_MAX / 2;
  assert(!malloc(tooMuch) && !calloc(tooMuch, 4));
}

int main(int argc, char **argv) {
  int rank, size, onStack[1500 * 1000] = {0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  churn(rank);
  int *small = calloc(1, sizeof(int)), *large = calloc(HUGE, sizeof(int));
  int *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mapped = mremap(mapped, 4096, 1 << 20, MREMAP_MAYMOVE);
  int *places[PLACES] = {&before[HUGE / 2], &between, &after[12345], &table[4000], &onStack[7], small,
                         &large[HUGE - 1],  &mapped[200000], sbrk(64)};

  for (int round = 1; round <= 6; round++) {
    for (int i = 0; i < PLACES; i++) *places[i] += rank;
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < PLACES; i++) assert(*places[i] == round * rank && table[2500] == 42);
  }
  if (rank == 0) {
    for (int received = 1, sum = 0; received < size; received++) {
      MPI_Recv(&after[99], 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      sum += after[99];
      for (int i = 0; i < PLACES; i++) assert((*places[i] += after[99]) == sum);
      assert(large[after[99] << 20]++ == 0 && before[after[99] << 20]++ == 0);
    }
  } else {
    MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  assert(munmap(mapped, 1 << 20) == 0);
  free(small);
  free(large);
  MPI_Finalize();
  return 0;
}
