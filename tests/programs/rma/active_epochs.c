/* expect: ok ranks=3 */
/* Fences and post/start epochs, with every kind of window, derived datatypes and large transfers. */
#include <assert.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS = 3, LARGE = 3000 };
static int rank, left, right;

static void fences(void) {
  int cells[8] = {0}, column[3] = {rank + 1, rank + 11, rank + 21}, seen = -1, one = 1, ticket = -1, sum;
  MPI_Win win;
  MPI_Datatype every_other;
  MPI_Type_vector(3, 1, 2, MPI_INT, &every_other);
  MPI_Type_commit(&every_other);
  cells[1] = 100 + rank;
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  MPI_Put(column, 3, MPI_INT, right, 0, 1, every_other, win);
  MPI_Type_free(&every_other);
  MPI_Get(&seen, 1, MPI_INT, left, 1, 1, MPI_INT, win);
  MPI_Accumulate(column, 1, MPI_INT, 0, 6, 1, MPI_INT, MPI_SUM, win);
  MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, 7, MPI_SUM, win);
  MPI_Put(NULL, 5, MPI_INT, MPI_PROC_NULL, 99, 5, MPI_INT, win);
  cells[3] = 7;
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  assert(cells[0] == left + 1 && cells[2] == left + 11 && cells[4] == left + 21 && cells[3] == 7);
  assert(seen == 100 + left);
  assert(rank != 0 || (cells[6] == 6 && cells[7] == 3));
  ticket = 1 << ticket;
  MPI_Allreduce(&ticket, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  assert(sum == 7);
  MPI_Win_free(&win);
  assert(win == MPI_WIN_NULL);
}

static void large_transfers_after_start(void) {
  int *cells, *out = malloc(LARGE * sizeof(int)), *in = calloc(LARGE, sizeof(int)), done = 0;
  MPI_Win win;
  MPI_Group all, origins, targets;
  MPI_Win_allocate(2 * LARGE * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
  MPI_Win_get_group(win, &all);
  MPI_Group_incl(all, 1, &left, &origins);
  MPI_Group_incl(all, 1, &right, &targets);
  for (int i = 0; i < LARGE; i++) out[i] = cells[LARGE + i] = i + rank;
  MPI_Win_post(origins, 0, win);
  MPI_Win_start(targets, 0, win);
  MPI_Put(out, LARGE, MPI_INT, right, 0, LARGE, MPI_INT, win);
  MPI_Get(in, LARGE, MPI_INT, right, LARGE, LARGE, MPI_INT, win);
  MPI_Win_complete(win);
  memset(out, 0, LARGE * sizeof(int));
  MPI_Barrier(MPI_COMM_WORLD); /* completing needs no MPI_Win_wait */
  while (!done) MPI_Win_test(win, &done);
  for (int i = 0; i < LARGE; i++) assert(cells[i] == i + left && in[i] == i + right);

  MPI_Win_fence(0, win);
  MPI_Accumulate(in, LARGE, MPI_INT, right, LARGE, LARGE, MPI_INT, MPI_SUM, win);
  MPI_Win_fence(0, win);
  assert(cells[2 * LARGE - 1] == 2 * (LARGE - 1 + rank));
  MPI_Group_free(&all);
  MPI_Group_free(&origins);
  MPI_Group_free(&targets);
  MPI_Win_free(&win);
  free(in);
  free(out);
}

static void dynamic_window(void) {
  double cell = 0, value = rank + 0.5;
  MPI_Aint own, addresses[RANKS];
  MPI_Win win;
  int *flavor, found, length;
  char name[MPI_MAX_OBJECT_NAME];
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_attach(win, &cell, sizeof cell);
  MPI_Get_address(&cell, &own);
  MPI_Allgather(&own, 1, MPI_AINT, addresses, 1, MPI_AINT, MPI_COMM_WORLD);
  MPI_Win_fence(0, win);
  MPI_Put(&value, 1, MPI_DOUBLE, right, addresses[right], 1, MPI_DOUBLE, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  assert(cell == left + 0.5);
  MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &flavor, &found);
  assert(found && *flavor == MPI_WIN_FLAVOR_DYNAMIC);
  MPI_Win_get_name(MPI_WIN_NULL, name, &length);
  assert(strcmp(name, "MPI_WIN_NULL") == 0);
  MPI_Win_set_name(win, "cells");
  MPI_Win_get_name(win, name, &length);
  assert(length == 5 && strcmp(name, "cells") == 0);

  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  assert(MPI_Win_attach(win, &cell, 1) == MPI_ERR_RMA_ATTACH);
  assert(MPI_Put(&value, 1, MPI_DOUBLE, right, 0, 1, MPI_DOUBLE, win) == MPI_ERR_RMA_SYNC);
  assert(MPI_Win_unlock(0, win) == MPI_ERR_RMA_SYNC);
  assert(MPI_Win_complete(win) == MPI_ERR_RMA_SYNC);
  assert(MPI_Win_wait(win) == MPI_ERR_RMA_SYNC);
  assert(MPI_Win_flush_all(win) == MPI_ERR_RMA_SYNC);
  assert(MPI_Win_fence(1, win) == MPI_ERR_ASSERT);
  assert(MPI_Win_lock(0, 0, 0, win) == MPI_ERR_LOCKTYPE);
  assert(MPI_Win_detach(win, &cell) == MPI_SUCCESS);
  MPI_Win_free(&win);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  left = (rank + RANKS - 1) % RANKS;
  right = (rank + 1) % RANKS;
  large_transfers_after_start();
  dynamic_window();
  fences();
  MPI_Finalize();
  return 0;
}
