/* expect: error ranks=2 code=broken-hint only=check fix="Leave the hint out" */
/* The program promises exact lengths, and receives with room to spare. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Info hints;
  MPI_Comm comm;
  MPI_Info_create(&hints);
#ifndef REPAIRED
  MPI_Info_set(hints, "mpi_assert_exact_length", "true");
#endif
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, hints, &comm);
  char name[16] = "mesh";
  if (rank == 0) MPI_Send(name, 5, MPI_CHAR, 1, 0, comm);
  if (rank == 1) MPI_Recv(name, 16, MPI_CHAR, 0, 0, comm, MPI_STATUS_IGNORE); /* <- here */
  MPI_Info_free(&hints);
  MPI_Comm_free(&comm);
  MPI_Finalize();
}
