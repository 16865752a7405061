/* expect: ok ranks=3 */
/* What communicators, windows and files remember: shapes, hints, attributes and error handlers. */
#include "count_forms.h"

static const MPI_Comm world = MPI_COMM_WORLD;
static int rank, handled, deletions;
static MPI_Win window;
static MPI_File file;

static void topologies(void) {
  const int index[3] = {2, 3, 4}, edges[4] = {1, 2, 0, 0};
  int place, coordinates[2], nodes, edge_count, found_index[3], found_edges[4], inter;
  MPI_Comm comm;
  MPI_Cart_create(world, 2, (int[]){1, 3}, (int[]){0, 0}, 0, &comm);
  MPI_Cart_coords(comm, 2, 2, coordinates);
  EXPECT_INTS(coordinates, 0, 2);
  MPI_Comm_test_inter(comm, &inter);
  assert(!inter);
  MPI_Comm_disconnect(&comm);
  assert(comm == MPI_COMM_NULL);
  MPI_Cart_map(world, 1, (int[]){2}, (int[]){0}, &place);
  assert(rank < 2 ? place == 0 || place == 1 : place == MPI_UNDEFINED);

  MPI_Graph_create(world, 3, index, edges, 0, &comm);
  MPI_Graphdims_get(comm, &nodes, &edge_count);
  MPI_Graph_get(comm, 3, 4, found_index, found_edges);
  assert(nodes == 3 && edge_count == 4);
  EXPECT_INTS(found_index, 2, 3, 4);
  EXPECT_INTS(found_edges, 1, 2, 0, 0);
  MPI_Comm_free(&comm);
  MPI_Graph_map(world, 2, (int[]){1, 2}, (int[]){1, 0}, &place);
  assert(rank < 2 ? place == 0 || place == 1 : place == MPI_UNDEFINED);

  MPI_Comm half;
  MPI_Comm_split(world, rank > 0, 0, &half);
  MPI_Intercomm_create(half, 0, world, rank > 0 ? 0 : 1, 0, &comm);
  MPI_Comm_test_inter(comm, &inter);
  assert(inter);
  MPI_Comm_free(&comm);
  MPI_Comm_free(&half);
}

static MPI_Info hint(const char* key, const char* value) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  return info;
}

static void expect_hint(MPI_Info info, const char* key, const char* expected) {
  char value[32];
  int length = sizeof value, found;
  MPI_Info_get_string(info, key, &length, value, &found);
  assert(found && strcmp(value, expected) == 0);
  MPI_Info_free(&info);
}

static void hints(void) {
  MPI_Info given = hint("mpi_assert_no_any_tag", "true"), used;
  MPI_Request request;
  MPI_Comm comm;
  MPI_Comm_idup_with_info(world, given, &comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Info_free(&given);
  given = hint("mpi_assert_no_any_source", "true");
  MPI_Comm_set_info(comm, given);
  MPI_Info_free(&given);
  MPI_Comm_get_info(comm, &used);
  expect_hint(used, "mpi_assert_no_any_tag", "true");
  MPI_Comm_get_info(comm, &used);
  expect_hint(used, "mpi_assert_no_any_source", "true");
  MPI_Comm_free(&comm);

  MPI_Win_get_info(window, &used);
  expect_hint(used, "no_locks", "false");
  given = hint("accumulate_ordering", "none");
  MPI_Win_set_info(window, given);
  MPI_Info_free(&given);
  MPI_Win_get_info(window, &used);
  expect_hint(used, "accumulate_ordering", "none");
}

static int count_deletion(MPI_Win from, int key, void* value, void* state) {
  assert(from == window && value == &rank && state == &deletions);
  deletions++;
  return MPI_SUCCESS;
}

static void attributes(void) {
  int key, found, *value;
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &key, &deletions);
  MPI_Win_set_attr(window, key, &rank);
  MPI_Win_get_attr(window, key, &value, &found);
  assert(found && value == &rank && deletions == 0);
  MPI_Win_delete_attr(window, key);
  MPI_Win_get_attr(window, key, &value, &found);
  assert(!found && deletions == 1);
  MPI_Win_free_keyval(&key);
  assert(key == MPI_KEYVAL_INVALID);

  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
  MPI_Comm_set_attr(world, key, &rank);
  MPI_Comm_delete_attr(world, key);
  MPI_Comm_get_attr(world, key, &value, &found);
  assert(!found);
  MPI_Comm_free_keyval(&key);
}

static void on_window_error(MPI_Win* where, int* code, ...) { handled = *where == window ? *code : UNSET; }
static void on_file_error(MPI_File* where, int* code, ...) { handled = *where == file ? *code : UNSET; }

static void expect_handler(MPI_Errhandler found, MPI_Errhandler expected) {
  assert(found == expected);
  MPI_Errhandler_free(&found);
}

static void error_handlers(void) {
  MPI_Errhandler made, found;
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Comm_get_errhandler(MPI_COMM_SELF, &found);
  expect_handler(found, MPI_ERRORS_RETURN);
  MPI_Win_get_errhandler(window, &found);
  expect_handler(found, MPI_ERRORS_ARE_FATAL);
  MPI_File_get_errhandler(file, &found);
  expect_handler(found, MPI_ERRORS_RETURN);

  MPI_Win_create_errhandler(on_window_error, &made);
  MPI_Win_set_errhandler(window, made);
  MPI_Win_get_errhandler(window, &found);
  expect_handler(found, made);
  MPI_Errhandler_free(&made);
  assert(MPI_Win_call_errhandler(window, MPI_ERR_RMA_SYNC) == MPI_SUCCESS && handled == MPI_ERR_RMA_SYNC);

  MPI_File_create_errhandler(on_file_error, &made);
  MPI_File_set_errhandler(file, made);
  MPI_File_get_errhandler(file, &found);
  expect_handler(found, made);
  MPI_Errhandler_free(&made);
  assert(MPI_File_call_errhandler(file, MPI_ERR_IO) == MPI_SUCCESS && handled == MPI_ERR_IO);
}

int main(int argc, char** argv) {
  int* memory;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  MPI_Alloc_mem(4 * sizeof(int), MPI_INFO_NULL, &memory);
  memory[3] = rank;
  MPI_Win_create(memory, 4 * sizeof(int), sizeof(int), MPI_INFO_NULL, world, &window);
  MPI_File_open(world, "empty", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                &file);
  topologies();
  hints();
  attributes();
  error_handlers();
  MPI_File_close(&file);
  MPI_Win_free(&window);
  assert(memory[3] == rank && MPI_Free_mem(memory) == MPI_SUCCESS);
  MPI_Finalize();
  return 0;
}
