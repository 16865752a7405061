/* expect: ok ranks=4 */
/* Each topology is used only with the ranks that it gives. */
#include <assert.h>
#include <mpi.h>

static void expect_source(MPI_Comm *comm, int distance) {
  int node, got;
  MPI_Comm_rank(*comm, &node);
  MPI_Neighbor_allgather(&node, 1, MPI_INT, &got, 1, MPI_INT, *comm);
  assert(got == (node + distance) % 4);
  MPI_Comm_free(comm);
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int node, left, right, got, one = 1;
  MPI_Comm comm;
  MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){3}, &one, 1, &comm);
  if (comm != MPI_COMM_NULL) {
    MPI_Comm_rank(comm, &node);
    MPI_Cart_shift(comm, 0, 1, &left, &right);
    MPI_Sendrecv(&node, 1, MPI_INT, right, 0, &got, 1, MPI_INT, left, 0, comm, MPI_STATUS_IGNORE);
    assert(got == (node + 2) % 3);
    MPI_Comm_free(&comm);
  }

  MPI_Graph_create(MPI_COMM_WORLD, 4, (int[]){1, 2, 3, 4}, (int[]){2, 3, 0, 1}, 1, &comm);
  expect_source(&comm, 2);
  left = (rank + 3) % 4, right = (rank + 1) % 4;
  MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &one, &right, MPI_UNWEIGHTED, MPI_INFO_NULL, 1, &comm);
  expect_source(&comm, 3);
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &left, MPI_UNWEIGHTED, 1, &right, MPI_UNWEIGHTED, MPI_INFO_NULL, 1, &comm);
  expect_source(&comm, 3);
  MPI_Finalize();
  return 0;
}
