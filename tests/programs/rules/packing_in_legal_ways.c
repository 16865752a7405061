/* expect: ok ranks=2 */
/* Only the sequence of basic types must agree, and a buffer may be used again for other types. */
#include <assert.h>
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char packed[64], other[64];
  int numbers[3] = {1, 2, 3}, position = 0;
  double value = 2.5;
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  MPI_Pack(numbers, 3, MPI_INT, packed, 64, &position, MPI_COMM_WORLD);
  MPI_Pack(&value, 1, MPI_DOUBLE, packed, 64, &position, MPI_COMM_WORLD);
  MPI_Sendrecv_replace(packed, position, MPI_PACKED, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  position = 0;
  MPI_Unpack(packed, 64, &position, &numbers[2], 1, MPI_INT, MPI_COMM_WORLD);
  MPI_Unpack(packed, 64, &position, numbers, 1, pair, MPI_COMM_WORLD);
  MPI_Unpack(packed, 64, &position, &value, 1, MPI_DOUBLE, MPI_COMM_WORLD);
  assert(numbers[0] == 2 && numbers[2] == 1 && value == 2.5);
  MPI_Type_free(&pair);

  /* Other packed data is copied over it. */
  position = 0;
  MPI_Pack(&value, 1, MPI_DOUBLE, other, 64, &position, MPI_COMM_WORLD);
  memcpy(packed, other, position);
  position = 0;
  MPI_Unpack(packed, 64, &position, &value, 1, MPI_DOUBLE, MPI_COMM_WORLD);

  /* Each rank gets a block of another type. */
  position = 0;
  MPI_Pack(numbers, 2, MPI_INT, packed, 64, &position, MPI_COMM_WORLD);
  MPI_Pack(&value, 1, MPI_DOUBLE, packed, 64, &position, MPI_COMM_WORLD);
  MPI_Scatter(packed, 8, MPI_PACKED, other, 8, MPI_PACKED, 0, MPI_COMM_WORLD);
  position = 0;
  if (rank == 0) MPI_Unpack(other, 8, &position, numbers, 2, MPI_INT, MPI_COMM_WORLD);
  if (rank == 1) MPI_Unpack(other, 8, &position, &value, 1, MPI_DOUBLE, MPI_COMM_WORLD);

  /* A typed message is received as packed. */
  MPI_Sendrecv(&value, 1, MPI_DOUBLE, 1 - rank, 0, packed, 64, MPI_PACKED, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  position = 0;
  MPI_Unpack(packed, 64, &position, &value, 1, MPI_DOUBLE, MPI_COMM_WORLD);
  assert(value == 2.5);
  MPI_Finalize();
  return 0;
}
