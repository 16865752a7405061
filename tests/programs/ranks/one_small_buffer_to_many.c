/* expect: ok ranks=4 only=run */
/* Messages sent from one buffer in a row each hold what it held then, whether or not it changed between them. */
#include <assert.h>
#include <mpi.h>

enum { COUNT = 100, ROUNDS = 6 };

int main(int argc, char **argv) {
  int rank, size, data[COUNT] = {0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int round = 0; round < ROUNDS; round++) {
    const int count = round % 3 == 2 ? COUNT - 1 : COUNT;
    if (rank == 0) {
      data[COUNT / 2] = round / 3 + (round % 3 > 0);
      for (int to = 1; to < size; to++) MPI_Send(data, count, MPI_INT, to, 0, MPI_COMM_WORLD);
    } else {
      MPI_Status status;
      int received;
      MPI_Recv(data, COUNT, MPI_INT, 0, 0, MPI_COMM_WORLD, &status);
      MPI_Get_count(&status, MPI_INT, &received);
      assert(received == count && data[COUNT / 2] == round / 3 + (round % 3 > 0));
    }
  }
  MPI_Finalize();
  return 0;
}
