/* expect: ok ranks=7 */
#include <assert.h>
#include <mpi.h>

static const MPI_Comm world = MPI_COMM_WORLD;
static int rank;

/* Three rows that end, of two columns that wrap. The seventh rank is left over. */
static void cartesian(void) {
  MPI_Comm grid, row, copy;
  int dims[2] = {0, 0}, periods[2] = {0, 1}, coords[2], from, to, found;
  MPI_Dims_create(6, 2, dims);
  assert(dims[0] == 3 && dims[1] == 2);
  MPI_Cart_create(world, 2, dims, periods, 0, &grid);
  assert((grid == MPI_COMM_NULL) == (rank == 6));
  if (rank == 6) return;

  MPI_Comm_dup(grid, &copy);
  MPI_Cart_get(copy, 2, dims, periods, coords);
  assert(coords[0] == rank / 2 && coords[1] == rank % 2 && periods[1]);
  MPI_Cart_rank(grid, (int[]){2, -3}, &found);
  assert(found == 5);
  MPI_Cart_shift(grid, 0, 1, &from, &to);
  assert(from == (rank < 2 ? MPI_PROC_NULL : rank - 2) && to == (rank > 3 ? MPI_PROC_NULL : rank + 2));

  /* The left and right neighbours are one rank, and what it sends to the left arrives from the right. */
  int out[4] = {10 * rank, 10 * rank + 1, 10 * rank + 2, 10 * rank + 3}, in[4] = {-1, -1, -1, -1};
  MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, grid);
  assert(in[0] == (rank < 2 ? -1 : 10 * from + 1) && in[1] == (rank > 3 ? -1 : 10 * to));
  assert(in[2] == 10 * (rank ^ 1) + 3 && in[3] == 10 * (rank ^ 1) + 2);

  MPI_Cart_sub(grid, (int[]){0, 1}, &row);
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, in, 1, MPI_INT, row);
  assert(in[0] == (rank ^ 1) && in[1] == (rank ^ 1));
  MPI_Comm_free(&row);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&grid);
}

/* Two edges join ranks 0 and 1, and one joins 0 and 2. */
static void graph(void) {
  MPI_Comm comm;
  int count, neighbours[3], in[3];
  MPI_Graph_create(world, 3, (int[]){3, 5, 6}, (int[]){1, 2, 1, 0, 0, 0}, 0, &comm);
  if (rank >= 3) return;
  MPI_Graph_neighbors_count(comm, 1, &count);
  MPI_Graph_neighbors(comm, 0, 3, neighbours);
  assert(count == 2 && neighbours[1] == 2);
  MPI_Neighbor_alltoall((int[]){10 * rank, 10 * rank + 1, 10 * rank + 2}, 1, MPI_INT, in, 1, MPI_INT, comm);
  if (rank == 0) assert(in[0] == 10 && in[1] == 20 && in[2] == 11);
  if (rank == 1) assert(in[0] == 0 && in[1] == 2);
  MPI_Comm_free(&comm);
}

/* A ring, in which each rank names an edge between two others. */
static void distributed_graph(void) {
  MPI_Comm comm, adjacent;
  const int source = (rank + 2) % 7, destination = (rank + 3) % 7, degree = 1;
  int from, to, in_weight, out_weight, in_degree, out_degree, weighted, in[7];
  MPI_Dist_graph_create(world, 1, &source, &degree, &destination, &source, MPI_INFO_NULL, 0, &comm);
  MPI_Dist_graph_neighbors_count(comm, &in_degree, &out_degree, &weighted);
  assert(in_degree == 1 && out_degree == 1 && weighted);
  MPI_Dist_graph_neighbors(comm, 1, &from, &in_weight, 1, &to, &out_weight);
  assert(from == (rank + 6) % 7 && to == (rank + 1) % 7 && in_weight == from && out_weight == rank);

  MPI_Request request;
  MPI_Dist_graph_create_adjacent(world, 1, &from, &in_weight, 1, &to, &out_weight, MPI_INFO_NULL, 0,
                                 &adjacent);
  MPI_Ineighbor_alltoallv((int[]){0, 1, 2, 3, 4, 5, 6}, &rank, (int[]){1}, MPI_INT, in, &from, (int[]){0},
                          MPI_INT, adjacent, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < from; i++) assert(in[i] == i + 1);
  MPI_Comm_free(&adjacent);
  MPI_Comm_free(&comm);
}

int main(int argc, char** argv) {
  int kind;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  cartesian();
  graph();
  distributed_graph();
  MPI_Topo_test(world, &kind);
  assert(kind == MPI_UNDEFINED);
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  MPI_Comm too_large = world;
  assert(MPI_Cart_create(world, 1, (int[]){8}, (int[]){0}, 0, &too_large) == MPI_ERR_ARG);
  assert(too_large == MPI_COMM_NULL);
  assert(MPI_Cartdim_get(world, &kind) == MPI_ERR_TOPOLOGY);
  MPI_Finalize();
  return 0;
}
