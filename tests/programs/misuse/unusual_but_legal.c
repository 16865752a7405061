/* expect: ok ranks=2 */
/* Programs that look like mistakes, and must not be reported. */
#include <assert.h>
#include <complex.h>
#include <mpi.h>
#include <stddef.h>
#include <stdlib.h>

static const MPI_Comm world = MPI_COMM_WORLD;
static int rank, peer;
static int global;

static void one_type_for_separate_variables(void) {
  double a = rank, b = 2 * rank, *on_heap = malloc(sizeof(double));
  *on_heap = 3 * rank, global = 4 * rank;
  MPI_Aint places[4];
  MPI_Datatype type;
  MPI_Get_address(&a, &places[0]);
  MPI_Get_address(&b, &places[1]);
  MPI_Get_address(on_heap, &places[2]);
  MPI_Get_address(&global, &places[3]);
  const MPI_Datatype members[4] = {MPI_DOUBLE, MPI_DOUBLE, MPI_DOUBLE, MPI_INT};
  for (int relative = 0; relative < 2; relative++) {
    for (int i = 3; relative && i >= 0; i--) places[i] -= places[0];
    MPI_Type_create_struct(4, (int[]){1, 1, 1, 1}, places, members, &type);
    MPI_Type_commit(&type);
    MPI_Request request;
    MPI_Isendrecv_replace(relative ? (void *)&a : MPI_BOTTOM, 1, type, peer, 0, peer, 0, world, &request);
    MPI_Type_free(&type);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    const int owner = relative ? rank : peer;
    assert(a == owner && b == 2 * owner && *on_heap == 3 * owner && global == 4 * owner);
  }
  free(on_heap);
}

static void interleaved_columns(void) {
  int grid[4][4] = {{0}};
  MPI_Datatype column;
  MPI_Request requests[4];
  for (int row = 0; row < 4; row++) grid[row][1] = grid[row][2] = rank + 1;
  MPI_Type_vector(4, 1, 4, MPI_INT, &column);
  MPI_Type_commit(&column);
  for (int side = 0; side < 2; side++) {
    MPI_Irecv(&grid[0][3 * side], 1, column, peer, side, world, &requests[side]);
    MPI_Isend(&grid[0][1 + side], 1, column, peer, side, world, &requests[2 + side]);
  }
  assert(grid[2][1] == rank + 1);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  assert(grid[3][0] == peer + 1 && grid[3][3] == peer + 1);
  MPI_Type_free(&column);
}

static void swap(void *data, int count, MPI_Datatype type) {
  MPI_Sendrecv_replace(data, count, type, peer, 0, peer, 0, world, MPI_STATUS_IGNORE);
}

static void other_views_of_memory(void) {
  struct {
    int id;
    double x, y;
  } point = {rank, rank, rank};
  double complex z = rank;
  _Alignas(int) char storage[16] = {0};
  swap(&point, sizeof point, MPI_BYTE);
  swap(&point.x, 2, MPI_DOUBLE);
  swap(&z, 2, MPI_DOUBLE);
  swap(storage, 4, MPI_INT);
  swap(storage + sizeof storage, 0, MPI_INT);
  assert(point.id == peer && point.y == rank && creal(z) == peer);
}

static void handles_copied_from_one_variable(void) {
  int values[2];
  MPI_Request latest, kept[4];
  for (int i = 0; i < 4; i++) {
    if (i < 2) MPI_Irecv(&values[i], 1, MPI_INT, peer, 0, world, &latest);
    if (i >= 2) MPI_Isend(&rank, 1, MPI_INT, peer, 0, world, &latest);
    kept[i] = latest;
  }
  MPI_Waitall(4, kept, MPI_STATUSES_IGNORE);
  assert(values[0] == peer && values[1] == peer);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  peer = 1 - rank;
  one_type_for_separate_variables();
  interleaved_columns();
  other_views_of_memory();
  handles_copied_from_one_variable();
  MPI_Finalize();
  return 0;
}
