/* expect: error ranks=2 code=buffer-released fix="Free the buffer only after" */
/* The packed copy of a column ends with its block. */
#include <mpi.h>
#include <vector>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Request request;
  double halo[4];
#ifdef REPAIRED
  std::vector<double> column(4, rank);
#endif
  {
#ifndef REPAIRED
    std::vector<double> column(4, rank);
#endif
    MPI_Isend(column.data(), 4, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &request); /* <- here */
  }
  MPI_Recv(halo, 4, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
