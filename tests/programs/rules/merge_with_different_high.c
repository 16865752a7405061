/* expect: ok ranks=2 */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int place;
  MPI_Comm inter, merged;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank, 0, &inter);
  MPI_Intercomm_merge(inter, rank, &merged);
  MPI_Comm_rank(merged, &place);
  assert(place == rank);
  MPI_Comm_free(&merged);
  MPI_Comm_free(&inter);
  MPI_Finalize();
  return 0;
}
