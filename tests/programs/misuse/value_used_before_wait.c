/* expect: error ranks=1 code=buffer-read-early only=check */
/* The sum is taken before the last receive has completed. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int values[3], sum = 0;
  MPI_Request requests[3];
  for (int i = 0; i < 3; i++) MPI_Irecv(&values[i], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[i]);
  for (int i = 0; i < 3; i++) MPI_Send(&i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  sum += values[0] + values[1];
  sum += values[2]; /* <- here */
  MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
  printf("%d\n", sum);
  MPI_Finalize();
  return 0;
}
