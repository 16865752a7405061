/* expect: warning ranks=2 code=tag-not-portable */
/* A mesh node's global number is the tag, far above the 32767 that MPI guarantees, and MPI_TAG_UB is never asked. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int shared_nodes[] = {812, 30500, 2500000};
  for (int i = 0; i < 3; i++) {
    double mass = rank, other;
    MPI_Request request;
    MPI_Isend(&mass, 1, MPI_DOUBLE, 1 - rank, shared_nodes[i], MPI_COMM_WORLD, &request); /* <- here */
    MPI_Recv(&other, 1, MPI_DOUBLE, 1 - rank, shared_nodes[i], MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
}
