/* expect: crash ranks=3 code=assertion-failed only=check */
/* A rank that opens the file late empties what the others have written. */
#include <assert.h>
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int file = open("parts.dat", O_CREAT | O_RDWR | O_TRUNC, 0666), parts[3] = {0};
  assert(pwrite(file, &rank, sizeof rank, rank * sizeof rank) == sizeof rank);
  MPI_Barrier(MPI_COMM_WORLD);
  assert(pread(file, parts, sizeof parts, 0) > 0);
  assert(parts[rank] == rank); /* <- here */
  close(file);
  MPI_Finalize();
  return 0;
}
