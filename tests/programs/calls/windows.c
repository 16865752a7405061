/* expect: ok ranks=2 */
/* Every one-sided access, on each kind of window. */
#include "count_forms.h"

enum { SLOTS = 4 };
static const MPI_Comm world = MPI_COMM_WORLD;
static int rank, peer;

static void between_fences(void) {
  int memory[SLOTS] = {10 + rank, 20 + rank, 30 + rank, 40 + rank}, five = 5, got, fetched;
  MPI_Win window;
  SIZED(MPI_Win_create)(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, world, &window);
  MPI_Win_fence(0, window);
  SIZED(MPI_Put)(&five, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
  SIZED(MPI_Get)(&got, 1, MPI_INT, peer, 1, 1, MPI_INT, window);
  SIZED(MPI_Accumulate)(&five, 1, MPI_INT, peer, 2, 1, MPI_INT, MPI_SUM, window);
  SIZED(MPI_Get_accumulate)(&five, 1, MPI_INT, &fetched, 1, MPI_INT, peer, 3, 1, MPI_INT, MPI_PROD, window);
  MPI_Win_fence(0, window);
  EXPECT_INTS(memory, 5, 20 + rank, 35 + rank, 5 * (40 + rank));
  assert(got == 20 + peer && fetched == 40 + peer);
  MPI_Win_free(&window);
}

static void with_requests(void) {
  int *memory, operand = 5, got, fetched, all[SLOTS];
  MPI_Request requests[4];
  MPI_Win window;
  SIZED(MPI_Win_allocate)(SLOTS * sizeof(int), sizeof(int), MPI_INFO_NULL, world, &memory, &window);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
  for (int i = 0; i < SLOTS; i++) memory[i] = 10 * (i + 1);
  MPI_Win_unlock(rank, window);
  MPI_Barrier(world);
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    SIZED(MPI_Rput)(&operand, 1, MPI_INT, 1, 0, 1, MPI_INT, window, &requests[0]);
    SIZED(MPI_Rget)(&got, 1, MPI_INT, 1, 1, 1, MPI_INT, window, &requests[1]);
    SIZED(MPI_Raccumulate)(&operand, 1, MPI_INT, 1, 2, 1, MPI_INT, MPI_SUM, window, &requests[2]);
    SIZED(MPI_Rget_accumulate)(&operand, 1, MPI_INT, &fetched, 1, MPI_INT, 1, 3, 1, MPI_INT, MPI_PROD, window,
                               &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    assert(got == 20 && fetched == 40);

    /* A local flush gives the origin's buffer back. */
    MPI_Accumulate(&operand, 1, MPI_INT, 1, 2, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_flush_local(1, window);
    operand = 1000;
    MPI_Win_flush(1, window);
    MPI_Get(all, SLOTS, MPI_INT, 1, 0, SLOTS, MPI_INT, window);
    MPI_Win_flush_local(1, window);
    EXPECT_INTS(all, 5, 20, 40, 200);
    MPI_Win_unlock(1, window);
  }
  MPI_Win_free(&window);
}

static void in_shared_memory(void) {
  short *own, *theirs;
  MPI_Aint size;
  Displacement unit;
  MPI_Comm node;
  MPI_Win window;
  int neighbours;
  MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &neighbours);
  SIZED(MPI_Win_allocate_shared)(3 * sizeof(short), sizeof(short), MPI_INFO_NULL, node, &own, &window);
  MPI_Win_fence(0, window);
  own[2] = 7 + rank;
  MPI_Win_fence(0, window);
  SIZED(MPI_Win_shared_query)(window, neighbours - 1, &size, &unit, &theirs);
  assert(size == 3 * sizeof(short) && unit == sizeof(short) && theirs[2] == (neighbours == 2 ? 8 : 7 + rank));
  MPI_Win_free(&window);
  MPI_Comm_free(&node);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  peer = 1 - rank;
  between_fences();
  with_requests();
  in_shared_memory();
  MPI_Finalize();
  return 0;
}
