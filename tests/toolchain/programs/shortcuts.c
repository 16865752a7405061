/* Usage: shortcuts BYTES. What is not folded or skipped must be as in the plain program. */
#include <mpi.h>
#include <mpisim.h>
#include <stdio.h>
#include <string.h>

static volatile double sink = 1;

static void work(void) {
  for (int i = 0; i < 20000; i++) sink = 1 + 1 / sink;
}

int main(int argc, char **argv) {
  int rank, size, executed = 0, inner = 0, replaced = 0, i;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  const size_t bytes = atol(argv[1]), folded[] = {100, bytes - 100};
  char *out = mpisim_folded_malloc(bytes), *in = SMPI_SHARED_MALLOC(bytes);
  char *part = mpisim_partly_folded_malloc(bytes, folded, 1);
  memset(out, 1, 100000);
  part[99] = part[bytes - 100] = rank;
  part[bytes / 2] = out[bytes - 1] = 2;
  MPI_Sendrecv(out, 100000, MPI_CHAR, (rank + 1) % size, 0, in, 100000, MPI_CHAR, (rank + size - 1) % size, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  if (part[99] != rank || part[bytes - 100] != rank) abort();
  mpisim_folded_free(out);
  SMPI_SHARED_FREE(in);
  mpisim_folded_free(part);

  const double start = MPI_Wtime();
  for (i = 0; i < 20; i++) work();
  const double plain = MPI_Wtime() - start;
  MPISIM_SAMPLED_FOR(i = 0, i < 20, i++, 3) {
    work();
    executed++;
  }
  const double sampled = MPI_Wtime() - start - plain;
  SMPI_SAMPLE_GLOBAL(int j = 0, j < 50, j++, 5, 0.1) {
    if (j == 2) break;
    inner++;
  }
  MPISIM_SKIP_FOR(2) replaced++;
  if (rank == 0) printf("%d %d %d %d\n", i, executed, inner, replaced);
  if (rank == 0 && argc > 2) printf("%.1f %.1f\n", sampled / plain, MPI_Wtime());
  return MPI_Finalize();
}
