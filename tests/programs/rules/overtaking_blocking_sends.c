/* expect: warning ranks=2 code=not-portable only=check */
/* The hint lets even blocking sends overtake each other. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int x[3] = {0, 1, 2};
  MPI_Info info;
  MPI_Comm comm;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_allow_overtaking", "true");
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
  for (int i = 0; i < 3; i++) {
    if (rank == 0) MPI_Send(&x[i], 1, MPI_INT, 1, 0, comm);
    if (rank == 1) MPI_Recv(&x[i], 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
  }
  assert(x[2] == 2); /* <- here */
  MPI_Info_free(&info);
  MPI_Comm_free(&comm);
  MPI_Finalize();
  return 0;
}
