/* expect: ok ranks=6 only=run */
/* Blocks of up to a few huge pages start as zeros and stay their rank's own, also when they are used again. */
#include <assert.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCKS = 5 };
static const size_t sizes[BLOCKS] = {65536, 300001, 1200000, 2097152, 2097153};

static int holdsOnly(const char *block, size_t size, char value) {
  return block[0] == value && memcmp(block, block + 1, size - 1) == 0;
}

int main(int argc, char **argv) {
  int rank;
  char *blocks[BLOCKS];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < BLOCKS; i++) {
      blocks[i] = calloc(sizes[i], 1);
      assert(holdsOnly(blocks[i], sizes[i], 0));
      memset(blocks[i], 1 + rank * BLOCKS + i, sizes[i]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < BLOCKS; i++) {
      assert(holdsOnly(blocks[i], sizes[i], (char)(1 + rank * BLOCKS + i)));
      free(blocks[i]);
    }
  }
  MPI_Finalize();
  return 0;
}
