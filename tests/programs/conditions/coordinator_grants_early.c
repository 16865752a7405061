/* expect: error ranks=3 code=sections-overlap only=check saying="ranks 1 and 2 can be in section 7" */
/* The coordinator takes any message for a release, so a request can pass for one. */
#include <mpi.h>
#include <mpisim.h>

enum { REQUEST, GRANT, RELEASE };

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Status status;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    for (int visits = 0; visits < 2; visits++) {
      MPI_Recv(0, 0, MPI_INT, MPI_ANY_SOURCE, REQUEST, MPI_COMM_WORLD, &status);
      MPI_Send(0, 0, MPI_INT, status.MPI_SOURCE, GRANT, MPI_COMM_WORLD);
#ifdef REPAIRED
      MPI_Probe(status.MPI_SOURCE, RELEASE, MPI_COMM_WORLD, &status);
#else
      MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
#endif
    }
    for (int other = 1; other < 3; other++) MPI_Recv(0, 0, MPI_INT, other, RELEASE, MPI_COMM_WORLD, &status);
  } else {
    MPI_Sendrecv(0, 0, MPI_INT, 0, REQUEST, 0, 0, MPI_INT, 0, GRANT, MPI_COMM_WORLD, &status);
    mpisim_enter(7); /* <- here */
    mpisim_leave(7);
    MPI_Send(0, 0, MPI_INT, 0, RELEASE, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
