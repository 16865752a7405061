/* expect: error ranks=2 code=broken-hint only=check */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Info info;
  MPI_Comm comm;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
  MPI_Info_free(&info);
  int x[2] = {0};
  if (rank == 0) MPI_Send(x, 1, MPI_INT, 1, 0, comm);
  if (rank == 1) MPI_Recv(x, 1, MPI_INT, 0, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE); /* <- here */
  MPI_Comm_free(&comm);
  MPI_Finalize();
  return 0;
}
