/* expect: ok ranks=12 schedules=1 */
/* Writes to different bytes commute, and the barrier orders the reads. */
#include <assert.h>
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int file = open("parts.dat", O_CREAT | O_RDWR, 0666), parts[12] = {0};
  assert(pwrite(file, &rank, sizeof rank, rank * sizeof rank) == sizeof rank);
  MPI_Barrier(MPI_COMM_WORLD);
  assert(pread(file, parts, sizeof parts, 0) > 0);
  assert(parts[rank] == rank);
  close(file);
  MPI_Finalize();
  return 0;
}
