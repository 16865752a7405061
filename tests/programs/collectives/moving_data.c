/* expect: ok ranks=4 */
/* Every collective that moves data, with every root, with and without MPI_IN_PLACE. */
#include <assert.h>
#include <mpi.h>
#include <string.h>

enum { N = 4, ROOM = 64, UNSET = -1 };
static const MPI_Comm world = MPI_COMM_WORLD;
static int rank, out[ROOM], in[ROOM];
/* Uneven blocks, with gaps, in falling order. */
static const int counts[N] = {2, 0, 3, 1}, displs[N] = {12, 9, 4, 0};

static void reset(void) {
  for (int i = 0; i < ROOM; i++) out[i] = 100 * rank + i, in[i] = UNSET;
}

static void expect_uneven_blocks(void) {
  int expected[ROOM];
  for (int i = 0; i < ROOM; i++) expected[i] = UNSET;
  for (int r = 0; r < N; r++)
    for (int i = 0; i < counts[r]; i++) expected[displs[r] + i] = 100 * r + i;
  assert(memcmp(in, expected, sizeof in) == 0);
}

static void expect_pairs(void) {
  for (int i = 0; i < 2 * N; i++) assert(in[i] == 100 * (i / 2) + i % 2);
  assert(in[2 * N] == UNSET);
}

static void rooted(int root) {
  const int is_root = rank == root;
  reset();
  MPI_Bcast(out, 3, MPI_INT, root, world);
  assert(out[2] == 100 * root + 2 && out[3] == 100 * rank + 3);

  /* What matters only at the root may be nonsense elsewhere. */
  reset();
  MPI_Gather(out, 2, MPI_INT, is_root ? in : NULL, is_root ? 2 : -5, is_root ? MPI_INT : MPI_DATATYPE_NULL,
             root, world);
  if (is_root) expect_pairs();
  reset();
  memcpy(in + 2 * rank, out, 2 * sizeof(int));
  MPI_Gather(is_root ? MPI_IN_PLACE : out, 2, MPI_INT, in, 2, MPI_INT, root, world);
  if (is_root) expect_pairs();
  reset();
  MPI_Gatherv(out, counts[rank], MPI_INT, in, is_root ? counts : NULL, is_root ? displs : NULL, MPI_INT, root,
              world);
  if (is_root) expect_uneven_blocks();

  reset();
  MPI_Scatter(is_root ? out : NULL, 2, MPI_INT, in, 2, MPI_INT, root, world);
  assert(in[1] == 100 * root + 2 * rank + 1 && in[2] == UNSET);
  reset();
  MPI_Scatterv(out, counts, displs, MPI_INT, is_root ? MPI_IN_PLACE : in, counts[rank], MPI_INT, root, world);
  for (int i = 0; i < 4; i++)
    assert(in[i] == (!is_root && i < counts[rank] ? 100 * root + displs[rank] + i : UNSET));
}

static void all_to_all(void) {
  reset();
  MPI_Allgather(out, 2, MPI_INT, in, 2, MPI_INT, world);
  expect_pairs();
  reset();
  memcpy(in + displs[rank], out, counts[rank] * sizeof(int));
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, counts, displs, MPI_INT, world);
  expect_uneven_blocks();

  reset();
  MPI_Alltoall(out, 2, MPI_INT, in, 2, MPI_INT, world);
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, 2, MPI_INT, world);
  for (int i = 0; i < 2 * N; i++) assert(in[i] == 100 * (i / 2) + 2 * rank + i % 2 && out[i] == in[i]);

  const int same[N] = {counts[rank], counts[rank], counts[rank], counts[rank]}, zeros[N] = {0};
  reset();
  MPI_Alltoallv(out, same, zeros, MPI_INT, in, counts, displs, MPI_INT, world);
  expect_uneven_blocks();

  const MPI_Datatype ints[N] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
  MPI_Count wide_same[N], wide_counts[N];
  MPI_Aint wide_zeros[N] = {0}, offsets[N];
  for (int r = 0; r < N; r++)
    wide_same[r] = same[r], wide_counts[r] = counts[r], offsets[r] = displs[r] * sizeof(int);
  reset();
  MPI_Alltoallw_c(out, wide_same, wide_zeros, ints, in, wide_counts, offsets, ints, world);
  expect_uneven_blocks();
}

static void columns(void) {
  MPI_Datatype strided, column;
  MPI_Type_vector(3, 1, N, MPI_INT, &strided);
  MPI_Type_create_resized(strided, 0, sizeof(int), &column);
  MPI_Type_commit(&column);
  reset();
  MPI_Scatter(out, 1, column, in, 3, MPI_INT, 0, world);
  assert(in[0] == rank && in[2] == 2 * N + rank);

  /* A pending collective keeps its datatype. */
  MPI_Request request;
  reset();
  MPI_Iallgather(out, 3, MPI_INT, in, 1, column, world, &request);
  MPI_Type_free(&column);
  MPI_Type_free(&strided);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < 3 * N; i++) assert(in[i] == 100 * (i % N) + i / N);
}

static void persistent_in_any_order(void) {
  MPI_Request requests[2];
  int value;
  reset();
  MPI_Bcast_init(&value, 1, MPI_INT, 1, world, MPI_INFO_NULL, &requests[0]);
  MPI_Allgather_init(out, 1, MPI_INT, in, 1, MPI_INT, world, MPI_INFO_NULL, &requests[1]);
  for (int round = 0; round < 3; round++) {
    value = out[0] = 10 * round + rank;
    MPI_Start(&requests[rank % 2]);
    MPI_Start(&requests[1 - rank % 2]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    assert(value == 10 * round + 1 && in[3] == 10 * round + 3);
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  for (int root = 0; root < N; root++) rooted(root);
  all_to_all();
  columns();
  persistent_in_any_order();

  /* The large-count form matches the plain one, and packed data matches its types. */
  reset();
  rank == 0 ? MPI_Bcast_c(out, 2, MPI_INT, 0, world) : MPI_Bcast(out, 2 * sizeof(int), MPI_PACKED, 0, world);
  assert(out[1] == 1);
  MPI_Gather(NULL, 0, MPI_INT, NULL, 0, MPI_DOUBLE, 0, world);
  MPI_Finalize();
  return 0;
}
