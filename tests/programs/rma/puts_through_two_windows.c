/* expect: error ranks=2 code=rma-conflict only=check */
/* A dynamic window and another expose the same memory. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int cells[1] = {0};
  MPI_Aint address;
  MPI_Win dynamic;
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &dynamic);
  MPI_Win_attach(dynamic, cells, sizeof cells);
  MPI_Get_address(cells, &address);
  MPI_Bcast(&address, 1, MPI_AINT, 0, MPI_COMM_WORLD);
  MPI_Win used = rank == 0 ? win : dynamic;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, used);
  MPI_Put(&rank, 1, MPI_INT, 0, rank == 0 ? 0 : address, 1, MPI_INT, used); /* <- here */
  MPI_Win_unlock(0, used);
  MPI_Win_free(&dynamic);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
