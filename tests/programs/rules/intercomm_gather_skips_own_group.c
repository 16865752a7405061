/* expect: error ranks=3 code=ready-send-too-early only=check */
/* The root needs only the other group. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int got[2] = {0};
  MPI_Comm half, inter;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 2 ? 0 : 2, 7, &inter);
  int token = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 1) MPI_Irecv(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Gather(&rank, 1, MPI_INT, got, 1, MPI_INT, rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0, inter);
  if (rank == 0) MPI_Rsend(&token, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);
  MPI_Finalize();
  return 0;
}
