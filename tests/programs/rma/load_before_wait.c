/* expect: error ranks=2 code=rma-conflict only=check */
/* A put of a start epoch is complete at its target only when MPI_Win_wait returns. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int cells[1] = {0};
  int other = 1 - rank;
  MPI_Group all, peer;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Group_incl(all, 1, &other, &peer);
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_post(peer, 0, win);
  MPI_Win_start(peer, 0, win);
  MPI_Put(&rank, 1, MPI_INT, other, 0, 1, MPI_INT, win);
  MPI_Win_complete(win);
  MPI_Barrier(MPI_COMM_WORLD);
  printf("%d\n", cells[0]); /* <- here */
  MPI_Win_wait(win);
  MPI_Group_free(&peer);
  MPI_Group_free(&all);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
