/* expect: ok ranks=2 */
/* The four send modes in their three forms, statuses, exchanges and probes. */
#include <assert.h>
#include <mpi.h>
#include <stdlib.h>

static const MPI_Comm world = MPI_COMM_WORLD;
static int rank, peer;

static void expect_status(const MPI_Status *status, int source, int tag, int ints) {
  int count, cancelled;
  MPI_Get_count(status, MPI_INT, &count);
  MPI_Test_cancelled(status, &cancelled);
  assert(status->MPI_SOURCE == source && status->MPI_TAG == tag && count == ints && !cancelled);
}

static void modes(void) {
  typedef int Blocking(const void *, int, MPI_Datatype, int, int, MPI_Comm);
  typedef int Starting(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
  Blocking *blocking[] = {MPI_Send, MPI_Ssend, MPI_Rsend, MPI_Bsend};
  Starting *starting[] = {MPI_Isend,     MPI_Issend,     MPI_Irsend,     MPI_Ibsend,
                          MPI_Send_init, MPI_Ssend_init, MPI_Rsend_init, MPI_Bsend_init};
  /* Room for one message, which each receive frees for the next. */
  static char room[2 * sizeof(int) + MPI_BSEND_OVERHEAD];
  MPI_Buffer_attach(room, sizeof room);
  for (int form = 0; form < 12; form++) {
    int data[3] = {form, -form, 99};
    MPI_Request request;
    MPI_Status status;
    if (rank == 1) {
      data[0] = data[1] = -1;
      MPI_Irecv(data, 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &request);
      MPI_Send(NULL, 0, MPI_INT, 0, 0, world);
      MPI_Wait(&request, &status);
      expect_status(&status, 0, form, 2);
      assert(data[0] == form && data[1] == -form && data[2] == 99 && request == MPI_REQUEST_NULL);
      continue;
    }
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, world, MPI_STATUS_IGNORE);
    if (form < 4) {
      blocking[form](data, 2, MPI_INT, 1, form, world);
      continue;
    }
    starting[form - 4](data, 2, MPI_INT, 1, form, world, &request);
    if (form >= 8) MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    assert((request != MPI_REQUEST_NULL) == (form >= 8));
    if (form >= 8) MPI_Request_free(&request);
  }
  void *detached;
  int size;
  MPI_Buffer_detach(&detached, &size);
  assert(detached == room && size == sizeof room);
}

static void automatic_buffer(void) {
  void *detached;
  int size, theirs;
  MPI_Request flush;
  MPI_Comm_attach_buffer(world, MPI_BUFFER_AUTOMATIC, 0);
  MPI_Bsend(&rank, 1, MPI_INT, peer, 0, world);
  MPI_Comm_iflush_buffer(world, &flush);
  MPI_Recv(&theirs, 1, MPI_INT, peer, 0, world, MPI_STATUS_IGNORE);
  MPI_Wait(&flush, MPI_STATUS_IGNORE);
  MPI_Comm_detach_buffer(world, &detached, &size);
  assert(theirs == peer && detached == MPI_BUFFER_AUTOMATIC);
}

static void exchanges(void) {
  enum { LARGE = 100000 };
  int *out = malloc(LARGE * sizeof(int)), *in = malloc(LARGE * sizeof(int));
  MPI_Status status;
  MPI_Request request;
  for (int i = 0; i < LARGE; i++) out[i] = 2 * i + rank;
  MPI_Sendrecv(out, LARGE, MPI_INT, peer, 1, in, LARGE, MPI_INT, peer, 1, world, &status);
  expect_status(&status, peer, 1, LARGE);
  assert(in[LARGE - 1] == 2 * (LARGE - 1) + peer);
  MPI_Sendrecv_replace(in, LARGE, MPI_INT, peer, 2, peer, 2, world, &status);
  assert(in[5] == out[5]);
  MPI_Isendrecv_replace(in, 9, MPI_INT, peer, 3, peer, 3, world, &request);
  MPI_Wait(&request, &status);
  expect_status(&status, peer, 3, 9);
  assert(in[8] == 16 + peer);
  MPI_Isendrecv_c(out, 1, MPI_INT, 0, 4, in, 1, MPI_INT, 0, 4, MPI_COMM_SELF, &request);
  MPI_Wait(&request, &status);
  expect_status(&status, 0, 4, 1);
  MPI_Sendrecv(NULL, 5, MPI_INT, MPI_PROC_NULL, 0, NULL, 5, MPI_INT, MPI_PROC_NULL, 0, world, &status);
  expect_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
  free(out);
  free(in);
}

static void probes(void) {
  int data[3] = {1, 2, 3}, count;
  if (rank == 0) {
    MPI_Request requests[2];
    MPI_Isend(data, 3, MPI_INT, 1, 7, world, &requests[0]);
    MPI_Isend(data + 2, 1, MPI_INT, 1, 7, world, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    return;
  }
  MPI_Status status;
  MPI_Message first, second;
  MPI_Request request;
  MPI_Probe(0, MPI_ANY_TAG, world, &status);
  expect_status(&status, 0, 7, 3);
  MPI_Get_count(&status, MPI_DOUBLE, &count);
  assert(count == MPI_UNDEFINED);
  MPI_Mprobe(0, 7, world, &first, &status);
  for (int found = 0; !found;) MPI_Improbe(0, 7, world, &found, &second, &status);
  expect_status(&status, 0, 7, 1);
  MPI_Mrecv(data, 3, MPI_INT, &second, &status);
  assert(data[0] == 3 && second == MPI_MESSAGE_NULL);
  MPI_Imrecv(data, 3, MPI_INT, &first, &request);
  MPI_Wait(&request, &status);
  expect_status(&status, 0, 7, 3);
  assert(data[0] == 1);
  MPI_Mprobe(MPI_PROC_NULL, 0, world, &first, &status);
  assert(first == MPI_MESSAGE_NO_PROC);
  MPI_Mrecv(NULL, 0, MPI_INT, &first, &status);
  expect_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
}

static void partitions(void) {
  int data[6] = {0}, arrived = 0;
  MPI_Request request;
  if (rank == 0) MPI_Psend_init(data, 3, 2, MPI_INT, 1, 0, world, MPI_INFO_NULL, &request);
  if (rank == 1) MPI_Precv_init(data, 2, 3, MPI_INT, 0, 0, world, MPI_INFO_NULL, &request);
  for (int round = 1; round <= 2; round++) {
    MPI_Start(&request);
    for (int part = 2; rank == 0 && part >= 0; part--) {
      data[2 * part] = data[2 * part + 1] = round * (part + 1);
      MPI_Pready(part, request);
    }
    for (arrived = rank == 0; !arrived;) MPI_Parrived(request, 1, &arrived);
    assert(data[5] == 3 * round);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  peer = 1 - rank;
  modes();
  automatic_buffer();
  exchanges();
  probes();
  partitions();
  MPI_Finalize();
  return 0;
}
