/* expect: deadlock ranks=2 code=endless-poll */
/* The loop's state never repeats, and its message never comes. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, size, value = 0, flag = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (long polls = 0; rank == 0 && !flag; polls++)
    MPI_Iprobe(1, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE); /* <- here */
  MPI_Finalize();
  return 0;
}
