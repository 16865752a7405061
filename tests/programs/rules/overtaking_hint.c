/* expect: warning ranks=2 code=not-portable only=check */
/* With the hint mpi_assert_allow_overtaking, messages need not be received in the order sent (MPI 4.1, 7.4.4). */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int x[2] = {0, 1};
  MPI_Info info;
  MPI_Comm comm;
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_allow_overtaking", "true");
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
  for (int i = 0; i < 2; i++) {
    if (rank == 0) MPI_Isend(&x[i], 1, MPI_INT, 1, 0, comm, &requests[i]);
    if (rank == 1) MPI_Irecv(&x[i], 1, MPI_INT, 0, 0, comm, &requests[i]);
  }
  MPI_Waitall(2, requests, statuses);
  assert(x[0] == 0); /* <- here */
  MPI_Info_free(&info);
  MPI_Comm_free(&comm);
  MPI_Finalize();
  return 0;
}
