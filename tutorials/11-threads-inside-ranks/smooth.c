/* Smooths values on a ring. Each rank has CELLS of them, and a copy of the next one on either side. */
#include <mpi.h>
#include <stdio.h>

enum { CELLS = 1000, STEPS = 4 };
static double now[CELLS + 2], next[CELLS + 2];

static void exchange_edges(int left, int right) {
  MPI_Sendrecv(&now[1], 1, MPI_DOUBLE, left, 0, &now[CELLS + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(&now[CELLS], 1, MPI_DOUBLE, right, 1, &now[0], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  int provided, rank, size;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank == size - 1) now[CELLS] = 81;

#pragma omp parallel num_threads(4)
  for (int step = 0; step < STEPS; step++) {
    /* Exercise: one thread is to exchange the edges, before any thread uses them. */
#pragma omp single nowait
    exchange_edges((rank + size - 1) % size, (rank + 1) % size);
#pragma omp for
    for (int i = 1; i <= CELLS; i++) next[i] = (now[i - 1] + now[i] + now[i + 1]) / 3;
#pragma omp for
    for (int i = 1; i <= CELLS; i++) now[i] = next[i];
  }

  if (rank == 0) printf("the first cell holds %.1f\n", now[1]);
  MPI_Finalize();
  return 0;
}
