/* A program drawn from a seed: messages with wildcards, waits for any, probes and collectives. Each rank prints
   what it got in which order, so that two hosts can be compared. Many seeds deadlock. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned long state;
static int draw(int limit) { return (int)((state = state * 6364136223846793005UL + 1442695040888963407UL) >> 33) % limit; }

int main(int argc, char **argv) {
  int rank, size, pending = 0, values[16] = {0};
  unsigned digest = 0;
  MPI_Request requests[16];
  MPI_Status status;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  state = strtoul(argv[1], NULL, 10);
  for (int step = 0, steps = 3 + draw(5); step < steps; step++) {
    int to = draw(2), from = (to + 1 + draw(size - 1)) % size, tag = draw(2);
    int source = draw(3) ? MPI_ANY_SOURCE : from, sending = draw(3), receiving = draw(4);
    values[step] = 10 * step + rank;
    if (draw(8) == 0) MPI_Allreduce(MPI_IN_PLACE, &digest, 1, MPI_UNSIGNED, MPI_BXOR, MPI_COMM_WORLD);
    if (rank == from && sending == 0) MPI_Send(&values[step], 1, MPI_INT, to, tag, MPI_COMM_WORLD);
    if (rank == from && sending > 0) MPI_Isend(&values[step], 1, MPI_INT, to, tag, MPI_COMM_WORLD, &requests[pending++]);
    if (rank != to) continue;
    if (receiving == 0) {
      MPI_Irecv(&values[step], 1, MPI_INT, source, tag, MPI_COMM_WORLD, &requests[pending++]);
      continue;
    }
    for (int found = receiving != 1; !found;) MPI_Iprobe(source, tag, MPI_COMM_WORLD, &found, &status);
    MPI_Recv(&values[step], 1, MPI_INT, source, tag, MPI_COMM_WORLD, &status);
    digest = 31 * digest + values[step];
  }
  for (int done = 0, index; done < pending; done++) {
    MPI_Waitany(pending, requests, &index, &status);
    digest = 31 * digest + index;
  }
  printf("%d: %u\n", rank, digest);
  return MPI_Finalize();
}
