/* expect: error ranks=3 code=collective-data-mismatch */
/* A table hashed by address is walked to reduce each entry, and real processes have different addresses. */
#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>
enum { SLOTS = 13 };
struct species { int moments; double values[4]; };
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  struct species *table[SLOTS] = {0};
  for (int i = 0; i < 4; i++) {
    struct species *entry = calloc(1, sizeof *entry);
    entry->moments = i + 1;
    size_t slot = (uintptr_t)entry / 16 % SLOTS;
    while (table[slot]) slot = (slot + 1) % SLOTS;
    table[slot] = entry;
  }
  for (int slot = 0; slot < SLOTS; slot++) {
    struct species *entry = table[slot];
    if (entry) MPI_Allreduce(MPI_IN_PLACE, entry->values, entry->moments, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* <- here */
    free(entry);
  }
  MPI_Finalize();
}
