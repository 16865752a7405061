/* expect: error ranks=2 code=buffer-released only=check saying="frees it here" */
/* Growing the vector frees the elements that are being sent. */
#include <mpi.h>
#include <vector>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::vector<int> queue(2, rank);
  int got[2];
  MPI_Request request;
  MPI_Isend(queue.data(), 2, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  queue.push_back(7); /* <- here */
  MPI_Recv(got, 2, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
