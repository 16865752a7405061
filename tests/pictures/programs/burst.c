/* Rank 0 sends rank 1 a thousand numbers, one by one. */
#include <mpi.h>

enum { COUNT = 1000 };
static int numbers[COUNT];
static MPI_Request requests[COUNT];

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; i < COUNT; i++) {
    if (rank == 0) MPI_Isend(&numbers[i], 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &requests[i]);
    if (rank == 1) MPI_Recv(&numbers[i], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (rank == 0) MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
  MPI_Finalize();
  return 0;
}
