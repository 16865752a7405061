/* One rank writes where it must not, and the others look at their own blocks.
   Usage: trespass after|before|freed|foreign RANK BYTES DISTANCE */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int guilty = rank == atoi(argv[2]);
  const long size = atol(argv[3]), distance = atol(argv[4]);
  char *first = malloc(size), *stale = malloc(size), *last = malloc(size); /* allocates */
  memset(first, 1, size), memset(last, 1, size);
  free(stale);
  MPI_Barrier(MPI_COMM_WORLD);
  char *late = guilty ? NULL : memset(malloc(size), 1, size), *foreign = first;
  MPI_Bcast(&foreign, sizeof foreign, MPI_BYTE, 0, MPI_COMM_WORLD);

  /* As a library would, whose accesses the compiler has not seen. */
  char *start = !strcmp(argv[1], "after") ? first + size : !strcmp(argv[1], "before") ? last - distance : stale;
  if (guilty && !strcmp(argv[1], "foreign")) free(foreign);
  int (*volatile unseen)(char *, size_t, const char *, ...) = snprintf;
  if (guilty) unseen(start, distance, "%*s", (int)distance, "");
  MPI_Barrier(MPI_COMM_WORLD);

  for (long i = 0; !guilty && i < size; i++) {
    if (first[i] != 1 || last[i] != 1 || late[i] != 1) return puts("trespassed"), 1;
  }
  free(first), free(last), free(late), free(malloc(size));
  MPI_Finalize();
  return 0;
}
