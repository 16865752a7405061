/* The worked example of docs/platforms.md. Rank i of the first half sends MESSAGES messages of BYTES bytes to rank i of
   the second half. The last rank of each half prints the nanoseconds that it took. Usage: burst MESSAGES BYTES [LATE_US] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int messages = atoi(argv[1]), bytes = atoi(argv[2]), half = size / 2;
  char *data = calloc(bytes + 1, 1);
  if (rank >= half && argc > 3) usleep(atoi(argv[3]));
  for (int i = 0; i < messages; i++) {
    if (rank < half) MPI_Send(data, bytes, MPI_CHAR, rank + half, 0, MPI_COMM_WORLD);
    else MPI_Recv(data, bytes, MPI_CHAR, rank - half, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  const double end = MPI_Wtime();
  if (rank % half == half - 1) printf("%s %.0f\n", rank < half ? "sent" : "received", 1e9 * end);
  free(data);
  MPI_Finalize();
  return 0;
}
