/* expect: ok ranks=2 */
/* A C11 atomic flag hands data over in a shared window. */
#include <assert.h>
#include <mpi.h>
#include <stdatomic.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  int *cells, unit;
  MPI_Aint size;
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank);
  MPI_Win_allocate_shared(rank == 0 ? 2 * sizeof(int) : 0, sizeof(int), MPI_INFO_NULL, node, &cells, &win);
  MPI_Win_shared_query(win, 0, &size, &unit, &cells);
  if (rank == 0) cells[0] = cells[1] = 0;
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  MPI_Win_sync(win);
  MPI_Barrier(node);
  MPI_Win_sync(win);
  atomic_int* flag = (atomic_int*)&cells[1];
  if (rank == 0) {
    cells[0] = 42;
    atomic_store(flag, 1);
  } else {
    for (;;) {
      if (atomic_load_explicit(flag, memory_order_acquire) == 1) break;
      MPI_Win_sync(win);
    }
    assert(cells[0] == 42);
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  MPI_Comm_free(&node);
  MPI_Finalize();
  return 0;
}
