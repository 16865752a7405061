/* expect: ok ranks=5 */
/* Each message holds what the buffer held when it was sent, although the sender moves on before its receivers. */
#include <assert.h>
#include <mpi.h>
#include <stdlib.h>

enum { COUNT = 40000, PEERS = 4 };

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int *out = malloc(2 * COUNT * sizeof *out), (*in)[COUNT] = malloc(PEERS * sizeof *in);
  for (int step = 0; step < 3; step++) {
    MPI_Request requests[2 * PEERS];
    for (int i = 0; i < 2 * COUNT; i++) out[i] = 100 * step + 10 * rank + i / COUNT;
    for (int d = 0; d < PEERS; d++) {
      MPI_Irecv(in[d], COUNT, MPI_INT, (rank + PEERS - d) % 5, 0, MPI_COMM_WORLD, &requests[d]);
      MPI_Isend(out + d % 2 * COUNT, COUNT, MPI_INT, (rank + d + 1) % 5, 0, MPI_COMM_WORLD, &requests[PEERS + d]);
    }
    MPI_Waitall(2 * PEERS, requests, MPI_STATUSES_IGNORE);
    for (int d = 0; d < PEERS; d++) {
      const int wanted = 100 * step + 10 * ((rank + PEERS - d) % 5) + d % 2;
      assert(in[d][0] == wanted && in[d][COUNT - 1] == wanted);
    }
  }
  free(out);
  free(in);
  MPI_Finalize();
  return 0;
}
