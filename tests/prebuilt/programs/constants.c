/* expect: ok ranks=3 */
/* Each kind of value that differs between binary interfaces, on its way in and out. */
#include <assert.h>
#include <mpi.h>
#include <string.h>

static int rank, size, same;

static void ranks_and_statuses(void) {
  int value = rank, got[2] = {-1, -1}, count, flag, index;
  MPI_Status status, statuses[3];
  MPI_Request requests[3];
  MPI_Irecv(got, 2, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(&value, 1, MPI_INT, (rank + 1) % size, 7, MPI_COMM_WORLD, &requests[1]);
  requests[2] = MPI_REQUEST_NULL;
  MPI_Waitall(3, requests, statuses);
  MPI_Get_count(&statuses[0], MPI_INT, &count);
  assert(count == 1 && statuses[0].MPI_SOURCE == got[0] && statuses[0].MPI_TAG == 7);
  assert(requests[0] == MPI_REQUEST_NULL && statuses[2].MPI_SOURCE == MPI_ANY_SOURCE);
  MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
  assert(index == MPI_UNDEFINED);
  MPI_Barrier(MPI_COMM_WORLD);

  MPI_Recv(got, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &status);
  assert(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);
  MPI_Irecv(got, 1, MPI_INT, 0, 99, MPI_COMM_WORLD, requests);
  MPI_Cancel(requests);
  MPI_Wait(requests, &status);
  MPI_Test_cancelled(&status, &flag);
  assert(flag);
  MPI_Count large;
  MPI_Status_set_elements_x(&status, MPI_BYTE, 5000000000);
  MPI_Get_elements_x(&status, MPI_BYTE, &large);
  assert(large == 5000000000);

  MPI_Comm line;
  int periodic = 0, left, right, kind;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &line);
  MPI_Cart_shift(line, 0, 1, &left, &right);
  assert(left == (rank == 0 ? MPI_PROC_NULL : rank - 1));
  MPI_Topo_test(line, &kind);
  MPI_Comm_compare(line, MPI_COMM_WORLD, &same);
  assert(kind == MPI_CART && same == MPI_CONGRUENT);
  assert(MPI_Comm_f2c(MPI_Comm_c2f(line)) == line && MPI_Type_f2c(MPI_Type_c2f(MPI_INT)) == MPI_INT);
  MPI_Comm_free(&line);
  assert(line == MPI_COMM_NULL);
}

static void buffers(void) {
  int sum = rank, values[3] = {rank, rank, rank}, counts[3] = {1, 1, 1}, places[3] = {0, 4, 8};
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Datatype types[3] = {MPI_INT, MPI_INT, MPI_INT};
  MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, values, counts, places, types, MPI_COMM_WORLD);
  assert(sum == 3 && values[2] == 2);

  static char room[sizeof(int) + MPI_BSEND_OVERHEAD];
  void* detached;
  MPI_Buffer_attach(room, sizeof room);
  MPI_Bsend(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
  MPI_Recv(&sum, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Buffer_detach(&detached, &sum);
  assert(detached == room);

  MPI_Comm graph;
  int in, out, weighted;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &rank, MPI_UNWEIGHTED, 1, &rank, MPI_UNWEIGHTED,
                                 MPI_INFO_NULL, 0, &graph);
  MPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted);
  assert(in == 1 && !weighted);
  MPI_Comm_free(&graph);

  struct {
    char name[MPI_MAX_OBJECT_NAME];
    int length;
  } named;
  char longer[121] = "";
  memset(longer, 'x', 120);
  MPI_Comm_set_name(MPI_COMM_SELF, longer);
  MPI_Comm_get_name(MPI_COMM_SELF, named.name, &named.length);
  assert(named.length < MPI_MAX_OBJECT_NAME && named.length == (int)strlen(named.name));
}

static void datatypes(void) {
  int extent = 40, how = MPI_DISTRIBUTE_CYCLIC, block = 19, bytes, n[4], integers[8];
  MPI_Datatype type, inner;
  MPI_Aint none;
  MPI_Type_create_darray(size, rank, 1, &extent, &how, &block, &size, MPI_ORDER_FORTRAN, MPI_CHAR, &type);
  MPI_Type_size(type, &bytes);
  assert(bytes == (rank < 2 ? 19 : 2));
  MPI_Type_get_envelope(type, &n[0], &n[1], &n[2], &n[3]);
  MPI_Type_get_contents(type, 8, 0, 1, integers, &none, &inner);
  assert(n[3] == MPI_COMBINER_DARRAY && inner == MPI_CHAR);
  assert(integers[4] == how && integers[5] == 19 && integers[7] == MPI_ORDER_FORTRAN);
  MPI_Type_free(&type);
  MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &type);
  MPI_Type_size(type, &bytes);
  assert(bytes == 8);
}

static int handled, deleted;
static void on_error(MPI_Comm* comm, int* code, ...) {
  assert(*comm == MPI_COMM_WORLD);
  MPI_Error_class(*code, &handled);
}
static int on_delete(MPI_Comm comm, int key, void* value, void* state) {
  deleted += comm == MPI_COMM_WORLD && value == state;
  return MPI_SUCCESS;
}
static void add(void* in, void* inout, int* length, MPI_Datatype* type) {
  assert(*type == MPI_INT && *length == 1);
  *(int*)inout += *(int*)in;
}
static int query(void* state, MPI_Status* status) {
  status->MPI_SOURCE = MPI_PROC_NULL;
  MPI_Status_set_cancelled(status, 0);
  return MPI_Status_set_elements(status, MPI_INT, 3);
}
static int release(void* state) { return MPI_SUCCESS; }
static int cancel(void* state, int complete) { return MPI_SUCCESS; }

static void callbacks(void) {
  MPI_Errhandler handler;
  int class, key, flag, *value, sum;
  MPI_Comm_create_errhandler(on_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Error_class(MPI_Bcast(&sum, 1, MPI_INT, size, MPI_COMM_WORLD), &class);
  assert(class == MPI_ERR_ROOT && handled == class);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
  MPI_Add_error_class(&class);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &value, &flag);
  assert(class > MPI_ERR_LASTCODE && flag && *value >= class);

  MPI_Comm copy;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, on_delete, &key, &sum);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, &sum);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Comm_get_attr(copy, key, &value, &flag);
  MPI_Comm_free(&copy);
  MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
  MPI_Comm_free_keyval(&key);
  assert(flag && value == &sum && deleted == 1 && key == MPI_KEYVAL_INVALID);

  MPI_Op op;
  MPI_Op_create(add, 1, &op);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, op, MPI_COMM_WORLD);
  MPI_Op_free(&op);
  assert(sum == 3 && op == MPI_OP_NULL);

  MPI_Request request;
  MPI_Status status;
  MPI_Grequest_start(query, release, cancel, NULL, &request);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  MPI_Get_count(&status, MPI_INT, &sum);
  assert(sum == 3 && status.MPI_SOURCE == MPI_PROC_NULL);
}

static void windows_and_files(void) {
  MPI_Win window;
  int *memory, *flavor, flag, mode;
  MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
  MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, &flavor, &flag);
  assert(flag && *flavor == MPI_WIN_FLAVOR_ALLOCATE);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
  MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED | MPI_MODE_NOSTORE, window);
  MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, window);
  assert(*memory == (rank + size - 1) % size);
  MPI_Win_unlock(rank, window);
  MPI_Win_free(&window);

  MPI_File file;
  MPI_Offset position;
  const int wanted = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  MPI_File_open(MPI_COMM_WORLD, "scratch", wanted, MPI_INFO_NULL, &file);
  MPI_File_get_amode(file, &mode);
  MPI_File_seek(file, 8, MPI_SEEK_SET);
  MPI_File_seek(file, 4, MPI_SEEK_CUR);
  MPI_File_get_position(file, &position);
  MPI_File_close(&file);
  assert(mode == wanted && position == 12 && file == MPI_FILE_NULL);
}

int main(int argc, char** argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  assert(provided == MPI_THREAD_FUNNELED);
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  ranks_and_statuses();
  buffers();
  datatypes();
  callbacks();
  windows_and_files();
  assert(MPI_Wtick() > 0 && MPI_Wtick() < 1);
  return MPI_Finalize();
}
