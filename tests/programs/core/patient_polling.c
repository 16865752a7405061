/* expect: ok ranks=3 */
/* Loops that count, work, sleep or watch the clock between their polls all end. */
#include <assert.h>
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank, size, value = 0, flag = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Request request;
  if (rank == 0) {
    sleep(1);
    for (int peer = 1; peer < size; peer++) MPI_Send(&value, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    while (!flag && MPI_Wtime() - start < 2) MPI_Iprobe(MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    for (int i = 0; !flag && i < 100000; i++) MPI_Iprobe(MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    assert(!flag);
  } else {
    long polls = 0;
    MPI_Irecv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    for (; !flag; polls++) {
      MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
      if (rank == 2) usleep(1000);
    }
    assert(polls > 0);
  }
  MPI_Finalize();
  return 0;
}
