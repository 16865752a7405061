/* expect: error ranks=2 code=rma-synchronisation only=check */
/* Nothing makes the post come before the start that asserts it. */
#include <mpi.h>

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
  MPI_Win_post(peer, MPI_MODE_NOCHECK, win);
  MPI_Win_start(peer, MPI_MODE_NOCHECK, win); /* <- here */
  MPI_Win_complete(win);
  MPI_Win_wait(win);
  MPI_Group_free(&peer);
  MPI_Group_free(&all);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
