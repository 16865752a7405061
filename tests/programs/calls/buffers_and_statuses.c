/* expect: ok ranks=2 */
/* Buffers that are flushed or belong to one communicator, and looking at requests and statuses. */
#include "count_forms.h"

static const MPI_Comm world = MPI_COMM_WORLD;
static int rank;

static void receive_in_order(int messages) {
  for (int i = 0, value; i < messages; i++) {
    MPI_Recv(&value, 1, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
    assert(value == i);
  }
}

static void send_buffered(int value) { MPI_Bsend(&value, 1, MPI_INT, 1, 0, world); }

/* The buffer holds one message, so each send fits only if the flush before it has made room. */
static void send_and_flush(void) {
  static char room[MPI_BSEND_OVERHEAD + sizeof(int)];
  MPI_Request request;
  void* detached;
  Count size;
  SIZED(MPI_Buffer_attach)(room, sizeof room);
  send_buffered(0);
  MPI_Buffer_flush();
  send_buffered(1);
  MPI_Buffer_iflush(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  send_buffered(2);
  SIZED(MPI_Buffer_detach)(&detached, &size);

  SIZED(MPI_Comm_attach_buffer)(world, room, sizeof room);
  send_buffered(3);
  MPI_Comm_flush_buffer(world);
  send_buffered(4);
  detached = NULL, size = 0;
  SIZED(MPI_Comm_detach_buffer)(world, &detached, &size);
  assert(detached == room && size == sizeof room);
}

/* Only the second request can complete until rank 1 lets rank 0 go on. None is freed by looking at it. */
static void look_at_requests(void) {
  int values[2], done = 0, index, count = 0, indices[2];
  MPI_Request requests[2];
  MPI_Status statuses[2];
  for (int i = 0; i < 2; i++) MPI_Irecv(&values[i], 1, MPI_INT, 0, 10 + i, world, &requests[i]);
  while (!done) MPI_Request_get_status_any(2, requests, &index, &done, statuses);
  assert(index == 1 && statuses[0].MPI_TAG == 11);
  while (count == 0) MPI_Request_get_status_some(2, requests, &count, indices, statuses);
  assert(count == 1 && indices[0] == 1 && statuses[0].MPI_TAG == 11);
  MPI_Request_get_status_all(2, requests, &done, statuses);
  assert(!done);
  MPI_Send(NULL, 0, MPI_INT, 0, 0, world);
  while (!done) MPI_Request_get_status_all(2, requests, &done, statuses);
  assert(statuses[0].MPI_TAG == 10 && statuses[1].MPI_TAG == 11);
  assert(requests[0] != MPI_REQUEST_NULL && requests[1] != MPI_REQUEST_NULL);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  EXPECT_INTS(values, 70, 71);
}

static void fields_of_a_status(void) {
  MPI_Status status = {0};
  int source, tag, error, cancelled;
  Count count;
  MPI_Status_set_source(&status, 3);
  MPI_Status_set_tag(&status, 4);
  MPI_Status_set_error(&status, MPI_ERR_TAG);
  SIZED(MPI_Status_set_elements)(&status, MPI_INT, 6);
  assert(status.MPI_SOURCE == 3 && status.MPI_TAG == 4 && status.MPI_ERROR == MPI_ERR_TAG);
  MPI_Status_get_source(&status, &source);
  MPI_Status_get_tag(&status, &tag);
  MPI_Status_get_error(&status, &error);
  SIZED(MPI_Get_count)(&status, MPI_INT, &count);
  assert(source == 3 && tag == 4 && error == MPI_ERR_TAG && count == 6);
  MPI_Status_set_cancelled(&status, 1);
  MPI_Test_cancelled(&status, &cancelled);
  assert(cancelled);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  if (rank == 0) {
    send_and_flush();
    MPI_Send((int[]){71}, 1, MPI_INT, 1, 11, world);
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, world, MPI_STATUS_IGNORE);
    MPI_Send((int[]){70}, 1, MPI_INT, 1, 10, world);
  } else {
    receive_in_order(5);
    look_at_requests();
  }
  fields_of_a_status();
  MPI_Finalize();
  return 0;
}
