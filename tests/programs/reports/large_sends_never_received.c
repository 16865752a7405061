/* expect: deadlock ranks=2 code=send-never-matched only=run saying="Buffering would only hide this" */
/* Both ranks send, and neither receives. */
#include <mpi.h>
enum { N = 100000 };
static int out[N];
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Send(out, N, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Finalize();
}
