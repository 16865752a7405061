/* expect: error ranks=1 code=type-mismatch */
/* Both types have an int and a float, in different orders. */
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  char out[8] = {0}, in[8];
  const int ones[2] = {1, 1};
  const MPI_Aint places[2] = {0, 4};
  MPI_Datatype sent, expected;
  MPI_Type_create_struct(2, ones, places, (MPI_Datatype[]){MPI_INT, MPI_FLOAT}, &sent);
  MPI_Type_create_struct(2, ones, places, (MPI_Datatype[]){MPI_FLOAT, MPI_INT}, &expected);
  MPI_Type_commit(&sent);
  MPI_Type_commit(&expected);
  MPI_Sendrecv(out, 1, sent, 0, 0, in, 1, expected, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
  MPI_Type_free(&sent);
  MPI_Type_free(&expected);
  MPI_Finalize();
  return 0;
}
