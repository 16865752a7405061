/* expect: ok ranks=3 */
/* Every collective gives the same values in its blocking, non-blocking and persistent form. */
#include "count_forms.h"

enum { N = 3, ROOM = 16, ROOT = 1 };
enum { BLOCKING, NONBLOCKING, PERSISTENT };
static const MPI_Comm world = MPI_COMM_WORLD;
static int rank, form, out[ROOM], in[ROOM];
static MPI_Request request;

static const Count counts[N] = {1, 2, 1};
static const Displacement places[N] = {5, 2, 0};
static const MPI_Datatype ints[N] = {MPI_INT, MPI_INT, MPI_INT};

static void reset(void) {
  for (int i = 0; i < ROOM; i++) out[i] = 100 * rank + i, in[i] = UNSET;
}

static void complete(void) {
  if (form == PERSISTENT) MPI_Start(&request);
  if (form != BLOCKING) MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (form == PERSISTENT) MPI_Request_free(&request);
}

#define COLLECTIVE(blocking, nonblocking, ...)                                                  \
  do {                                                                                          \
    reset();                                                                                    \
    if (form == BLOCKING) SIZED(MPI_##blocking)(__VA_ARGS__);                                   \
    if (form == NONBLOCKING) SIZED(MPI_##nonblocking)(__VA_ARGS__, &request);                   \
    if (form == PERSISTENT) SIZED(MPI_##blocking##_init)(__VA_ARGS__, MPI_INFO_NULL, &request); \
    complete();                                                                                 \
  } while (0)

static void rooted(void) {
  COLLECTIVE(Bcast, Ibcast, out, 2, MPI_INT, ROOT, world);
  EXPECT_INTS(out, 100, 101, 100 * rank + 2);
  COLLECTIVE(Gather, Igather, out, 2, MPI_INT, in, 2, MPI_INT, ROOT, world);
  if (rank == ROOT) EXPECT_INTS(in, 0, 1, 100, 101, 200, 201, UNSET);
  COLLECTIVE(Gatherv, Igatherv, out, counts[rank], MPI_INT, in, counts, places, MPI_INT, ROOT, world);
  if (rank == ROOT) EXPECT_INTS(in, 200, UNSET, 100, 101, UNSET, 0, UNSET);
  COLLECTIVE(Scatter, Iscatter, out, 2, MPI_INT, in, 2, MPI_INT, ROOT, world);
  EXPECT_INTS(in, 100 + 2 * rank, 101 + 2 * rank, UNSET);
  COLLECTIVE(Scatterv, Iscatterv, out, counts, places, MPI_INT, in, counts[rank], MPI_INT, ROOT, world);
  EXPECT_INTS(in, 100 + places[rank], rank == 1 ? 103 : UNSET, UNSET);
}

static void among_all(void) {
  COLLECTIVE(Allgather, Iallgather, out, 2, MPI_INT, in, 2, MPI_INT, world);
  EXPECT_INTS(in, 0, 1, 100, 101, 200, 201, UNSET);
  COLLECTIVE(Allgatherv, Iallgatherv, out, counts[rank], MPI_INT, in, counts, places, MPI_INT, world);
  EXPECT_INTS(in, 200, UNSET, 100, 101, UNSET, 0, UNSET);
  COLLECTIVE(Alltoall, Ialltoall, out, 1, MPI_INT, in, 1, MPI_INT, world);
  EXPECT_INTS(in, rank, 100 + rank, 200 + rank, UNSET);

  const Count mine[N] = {counts[rank], counts[rank], counts[rank]};
  const Displacement from[N] = {0, 3, 6}, from_bytes[N] = {0, 12, 24}, place_bytes[N] = {20, 8, 0};
  const int first = 3 * rank;
  COLLECTIVE(Alltoallv, Ialltoallv, out, mine, from, MPI_INT, in, counts, places, MPI_INT, world);
  EXPECT_INTS(in, 200 + first, UNSET, 100 + first, 101 + first, UNSET, first, UNSET);
  COLLECTIVE(Alltoallw, Ialltoallw, out, mine, from_bytes, ints, in, counts, place_bytes, ints, world);
  EXPECT_INTS(in, 200 + first, UNSET, 100 + first, 101 + first, UNSET, first, UNSET);
}

static void reductions(void) {
  COLLECTIVE(Reduce, Ireduce, out, in, 2, MPI_INT, MPI_SUM, ROOT, world);
  if (rank == ROOT) EXPECT_INTS(in, 300, 303, UNSET);
  COLLECTIVE(Allreduce, Iallreduce, out, in, 2, MPI_INT, MPI_MAX, world);
  EXPECT_INTS(in, 200, 201, UNSET);
  COLLECTIVE(Reduce_scatter, Ireduce_scatter, out, in, counts, MPI_INT, MPI_SUM, world);
  EXPECT_INTS(in, rank == 2 ? 309 : 300 + 3 * rank, rank == 1 ? 306 : UNSET, UNSET);
  COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM, world);
  EXPECT_INTS(in, 300 + 6 * rank, 303 + 6 * rank, UNSET);
  const int sums[N] = {0, 100, 300};
  COLLECTIVE(Scan, Iscan, out, in, 2, MPI_INT, MPI_SUM, world);
  EXPECT_INTS(in, sums[rank], sums[rank] + rank + 1, UNSET);
  COLLECTIVE(Exscan, Iexscan, out, in, 2, MPI_INT, MPI_SUM, world);
  if (rank > 0) EXPECT_INTS(in, sums[rank - 1], sums[rank - 1] + rank, UNSET);
}

static void among_neighbours(MPI_Comm ring) {
  const int left = 100 * ((rank + N - 1) % N), right = 100 * ((rank + 1) % N);
  const Count ones[2] = {1, 1}, sent[2] = {1, 2}, received[2] = {2, 1};
  const Displacement from[2] = {4, 6}, to[2] = {2, 0};
  const MPI_Aint from_bytes[2] = {16, 24}, to_bytes[2] = {8, 0};
  COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, out, 2, MPI_INT, in, 2, MPI_INT, ring);
  EXPECT_INTS(in, left, left + 1, right, right + 1, UNSET);
  COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, out, 1, MPI_INT, in, ones, to, MPI_INT, ring);
  EXPECT_INTS(in, right, UNSET, left, UNSET);
  COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, out, 1, MPI_INT, in, 1, MPI_INT, ring);
  EXPECT_INTS(in, left + 1, right, UNSET);
  COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, out, sent, from, MPI_INT, in, received, to, MPI_INT, ring);
  EXPECT_INTS(in, right + 4, UNSET, left + 6, left + 7, UNSET);
  COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, out, sent, from_bytes, ints, in, received, to_bytes, ints,
             ring);
  EXPECT_INTS(in, right + 4, UNSET, left + 6, left + 7, UNSET);
}

/* Rank 0 cannot leave the barrier before it has let rank 1 enter. */
static void persistent_barrier(void) {
  int done;
  MPI_Barrier_init(world, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
  MPI_Start(&request);
  if (rank == 0) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    assert(!done);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, world);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

static void subtract(void* left, void* right, Count* length, MPI_Datatype* type) {
  assert(*type == MPI_INT);
  for (Count i = 0; i < *length; i++) ((int*)right)[i] = ((int*)left)[i] - ((int*)right)[i];
}

static void own_operation(void) {
  MPI_Op op;
  int left[2] = {10, 20}, right[3] = {1, 2, 3};
  SIZED(MPI_Op_create)(subtract, 0, &op);
  SIZED(MPI_Reduce_local)(left, right, 2, MPI_INT, op);
  EXPECT_INTS(right, 9, 18, 3);
  MPI_Op_free(&op);
}

int main(int argc, char** argv) {
  MPI_Comm ring;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  MPI_Cart_create(world, 1, (int[]){N}, (int[]){1}, 0, &ring);
  for (form = BLOCKING; form <= PERSISTENT; form++) {
    rooted();
    among_all();
    reductions();
    among_neighbours(ring);
  }
  persistent_barrier();
  own_operation();
  MPI_Comm_free(&ring);
  MPI_Finalize();
  return 0;
}
