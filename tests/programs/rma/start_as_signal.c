/* expect: warning ranks=2 code=not-portable only=check */
/* MPI_Win_start may return before its target has posted. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int cells[1] = {0}, token = 0;
  MPI_Request request;
  int other = 1 - rank;
  MPI_Group all, peer;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  MPI_Group_incl(all, 1, &other, &peer);
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  if (rank == 0) {
    MPI_Win_start(peer, 0, win);
    MPI_Rsend(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); /* <- here */
    MPI_Win_complete(win);
  } else {
    MPI_Irecv(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Win_post(peer, 0, win);
    MPI_Win_wait(win);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Group_free(&peer);
  MPI_Group_free(&all);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
