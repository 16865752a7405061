/* expect: ok ranks=3 */
/* Sync, barrier, sync orders each rank's store before its neighbour's load, though they share a cache line.
 */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int me, size, unit, *mine, *all;
  MPI_Aint bytes;
  MPI_Comm node;
  MPI_Win window;
  MPI_Init(&argc, &argv);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &me);
  MPI_Comm_size(node, &size);
  MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, node, &mine, &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, &all);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
  for (int round = 0; round < 3; round++) {
    *mine = round * 10 + me;
    MPI_Win_sync(window);
    MPI_Barrier(node);
    MPI_Win_sync(window);
    assert(all[(me + 1) % size] == round * 10 + (me + 1) % size);
    MPI_Win_sync(window);
    MPI_Barrier(node);
    MPI_Win_sync(window);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  MPI_Comm_free(&node);
  MPI_Finalize();
  return 0;
}
