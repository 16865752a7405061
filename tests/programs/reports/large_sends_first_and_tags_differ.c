/* expect: deadlock ranks=2 code=wait-cycle only=run saying="Buffering would not end this" fix="same tag" avoiding="unless MPI buffers" */
/* It looks like a need for buffering, but the receives would wait for ever too. */
#include <mpi.h>
enum { N = 100000 };
static int out[N], in[N];
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Send(out, N, MPI_INT, 1 - rank, rank, MPI_COMM_WORLD); /* <- here */
  MPI_Recv(in, N, MPI_INT, 1 - rank, rank, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
