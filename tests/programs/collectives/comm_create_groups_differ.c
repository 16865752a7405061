/* expect: error ranks=2 code=collective-arguments-differ */
/* Each rank puts itself first in the group. */
#include <mpi.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Group everyone, group;
  MPI_Comm comm;
  MPI_Comm_group(MPI_COMM_WORLD, &everyone);
  MPI_Group_incl(everyone, 2, (int[]){rank, 1 - rank}, &group);
  MPI_Comm_create(MPI_COMM_WORLD, group, &comm); /* <- here */
  MPI_Finalize();
  return 0;
}
