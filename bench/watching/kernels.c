/* Computation whose memory is watched under `check`. Usage: kernels NAME */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kSide = 512, kSweeps = 600, kNodes = 20000 };
static volatile double sink;

static void sweep(const double *from, double *to, int n) {
  for (int i = 2; i < n - 2; i++) {
    for (int j = 2; j < n - 2; j++) {
      const double *at = &from[i * n + j];
      to[i * n + j] = 0.2 * (at[0] + at[-1] + at[1] + at[-n] + at[n]);
    }
  }
}

/* With halos, the four edges of the grid are pending during each sweep. */
static void stencil(int halos) {
  double *grids[2] = {calloc(kSide * kSide, sizeof(double)), calloc(kSide * kSide, sizeof(double))};
  MPI_Datatype column;
  MPI_Type_vector(kSide - 2, 1, kSide, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  for (int step = 0; step < kSweeps; step++) {
    double *grid = grids[step % 2];
    double *const edges[] = {grid, grid + (kSide - 1) * kSide, grid + kSide, grid + 2 * kSide - 1};
    MPI_Request requests[4];
    for (int i = 0; i < halos; i++) {
      MPI_Irecv(edges[i], i < 2 ? kSide : 1, i < 2 ? MPI_DOUBLE : column, 0, 0, MPI_COMM_SELF, &requests[i]);
    }
    sweep(grid, grids[1 - step % 2], kSide);
    for (int i = 0; i < halos; i++) MPI_Send(NULL, 0, MPI_DOUBLE, 0, 0, MPI_COMM_SELF);
    MPI_Waitall(halos, requests, MPI_STATUSES_IGNORE);
  }
  MPI_Type_free(&column);
}

/* One instruction goes from block to block. */
static void rows(void) {
  double *row[kSide / 2];
  for (int i = 0; i < kSide / 2; i++) row[i] = calloc(kSide / 2, sizeof(double));
  for (int round = 0; round < 1000; round++) {
    for (int j = 0; j < kSide / 2; j++) {
      for (int i = 0; i < kSide / 2; i++) row[i][j] += i;
    }
  }
  sink = row[9][9];
}

static void list(void) {
  struct node {
    struct node *next;
    double value;
  } *head = NULL;
  for (int i = 0; i < kNodes; i++) {
    struct node *added = malloc(sizeof *added);
    *added = (struct node){head, i};
    head = added;
  }
  for (int round = 0; round < 2000; round++) {
    double sum = 0;
    for (const struct node *node = head; node != NULL; node = node->next) sum += node->value;
    sink = sum;
  }
}

__attribute__((noinline)) static double with_large_frame(int i) {
  volatile double room[8192];
  for (int k = 0; k < 50; k++) room[k] = i + k;
  return room[i % 50];
}

static void frames(void) {
  for (int i = 0; i < 5000000; i++) sink = with_large_frame(i);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  const char *name = argc > 1 ? argv[1] : "";
  if (strcmp(name, "stencil") == 0) stencil(0);
  if (strcmp(name, "halos") == 0) stencil(4);
  if (strcmp(name, "rows") == 0) rows();
  if (strcmp(name, "list") == 0) list();
  if (strcmp(name, "frames") == 0) frames();
  return MPI_Finalize();
}
