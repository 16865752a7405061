/* expect: ok ranks=2 */
/* With a handler that returns, each mistake gives the standard's code and the program carries on. */
#include <assert.h>
#include <mpi.h>
#include <string.h>

static const MPI_Comm world = MPI_COMM_WORLD;
static int rank, data[4], handled;

static void arguments(void) {
  MPI_Datatype type, freed;
  MPI_Request request = MPI_REQUEST_NULL;
  assert(MPI_Send(data, 1, MPI_INT, 2, 0, world) == MPI_ERR_RANK);
  assert(MPI_Send(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, world) == MPI_ERR_RANK);
  assert(MPI_Send(data, -1, MPI_INT, 0, 0, world) == MPI_ERR_COUNT);
  assert(MPI_Send(data, 1, MPI_INT, 0, MPI_ANY_TAG, world) == MPI_ERR_TAG);
  assert(MPI_Send(NULL, 1, MPI_INT, 0, 0, world) == MPI_ERR_BUFFER);
  assert(MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_NULL) == MPI_ERR_COMM);
  assert(MPI_Send(data, 1, (MPI_Datatype)world, 0, 0, world) == MPI_ERR_TYPE);
  assert(MPI_Bsend(data, 1, MPI_INT, 0, 0, world) == MPI_ERR_BUFFER);
  assert(MPI_Isend(data, 1, MPI_INT, 0, 0, world, NULL) == MPI_ERR_ARG);
  assert(MPI_Request_free(&request) == MPI_ERR_REQUEST);
  assert(MPI_Type_vector(1 << 30, 1 << 30, 1, MPI_LONG_DOUBLE, &type) == MPI_ERR_VALUE_TOO_LARGE);
  MPI_Type_contiguous(2, MPI_INT, &type);
  assert(MPI_Send(data, 1, type, 0, 0, world) == MPI_ERR_TYPE);
  freed = type;
  MPI_Type_free(&type);
  assert(MPI_Type_commit(&freed) == MPI_ERR_TYPE);
  type = MPI_INT;
  assert(MPI_Type_free(&type) == MPI_ERR_TYPE && type == MPI_INT);
}

static void truncation(void) {
  const int sent[2] = {5, 6};
  for (int i = 0; rank == 0 && i < 3; i++) MPI_Send(sent, 2, MPI_INT, 1, 0, world);
  if (rank == 0) return;
  MPI_Request requests[2];
  MPI_Status statuses[2];
  assert(MPI_Recv(data, 1, MPI_INT, 0, 0, world, statuses) == MPI_ERR_TRUNCATE);
  assert(data[0] == 5 && data[1] == 0 && statuses[0].MPI_SOURCE == 0);
  MPI_Irecv(data, 2, MPI_INT, 0, 0, world, &requests[0]);
  MPI_Irecv(data + 2, 1, MPI_INT, 0, 0, world, &requests[1]);
  assert(MPI_Waitall(2, requests, statuses) == MPI_ERR_IN_STATUS);
  assert(statuses[0].MPI_ERROR == MPI_SUCCESS && statuses[1].MPI_ERROR == MPI_ERR_TRUNCATE);
}

static void note_error(MPI_Comm *comm, int *code, ...) {
  assert(*comm == world);
  handled = *code;
}

static void own_handler_and_codes(void) {
  MPI_Errhandler handler;
  int class, code, found, length;
  char text[MPI_MAX_ERROR_STRING];
  MPI_Comm_create_errhandler(note_error, &handler);
  MPI_Comm_set_errhandler(world, handler);
  MPI_Errhandler_free(&handler);
  assert(MPI_Probe(5, 0, world, MPI_STATUS_IGNORE) == MPI_ERR_RANK && handled == MPI_ERR_RANK);
  MPI_Error_string(handled, text, &length);
  assert(strstr(text, "invalid rank") != NULL && length == (int)strlen(text));

  MPI_Add_error_class(&class);
  MPI_Add_error_code(class, &code);
  MPI_Add_error_string(code, "out of cheese");
  MPI_Comm_call_errhandler(world, code);
  MPI_Error_class(handled, &found);
  MPI_Error_string(handled, text, &length);
  assert(found == class && class > MPI_ERR_LASTCODE && strcmp(text, "out of cheese") == 0);
}

int main(int argc, char **argv) {
  int flag, provided;
  MPI_Initialized(&flag);
  assert(!flag);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  assert(provided == MPI_THREAD_MULTIPLE && MPI_Comm_f2c(MPI_Comm_c2f(world)) == world);
  MPI_Comm_rank(world, &rank);
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  arguments();
  truncation();
  own_handler_and_codes();
  MPI_Finalize();
  MPI_Finalized(&flag);
  assert(flag);
  return 0;
}
