/* expect: ok ranks=2 */
/* Every way to send and to receive delivers the same message and status. */
#include "count_forms.h"

static const MPI_Comm world = MPI_COMM_WORLD;
static int rank, peer, tag, out[4], in[4];
static MPI_Request sending, receiving;
static MPI_Status status;

static void next_message(void) {
  tag++;
  for (int i = 0; i < 4; i++) out[i] = 1000 * rank + 10 * tag + i, in[i] = UNSET;
}

static void expect_message(void) {
  Count count, elements;
  SIZED(MPI_Get_count)(&status, MPI_INT, &count);
  SIZED(MPI_Get_elements)(&status, MPI_INT, &elements);
  assert(count == 2 && elements == 2 && status.MPI_SOURCE == peer && status.MPI_TAG == tag);
  EXPECT_INTS(in, 1000 * peer + 10 * tag, 1000 * peer + 10 * tag + 1, UNSET);
}

static void post_receive(void) {
  next_message();
  SIZED(MPI_Irecv)(in, 4, MPI_INT, peer, tag, world, &receiving);
  MPI_Barrier(world);
}

static void finish(void) {
  MPI_Wait(&sending, MPI_STATUS_IGNORE);
  MPI_Wait(&receiving, &status);
  expect_message();
}

#define SEND_MODE(blocking, nonblocking)                                   \
  post_receive();                                                          \
  SIZED(MPI_##blocking)(out, 2, MPI_INT, peer, tag, world);                \
  finish();                                                                \
  post_receive();                                                          \
  SIZED(MPI_##nonblocking)(out, 2, MPI_INT, peer, tag, world, &sending);   \
  finish();                                                                \
  post_receive();                                                          \
  SIZED(MPI_##blocking##_init)(out, 2, MPI_INT, peer, tag, world, &sending); \
  MPI_Start(&sending);                                                     \
  finish();                                                                \
  MPI_Request_free(&sending)

static void sends(void) {
  static char room[4 * (MPI_BSEND_OVERHEAD + sizeof out)];
  void* detached;
  Count size;
  SIZED(MPI_Buffer_attach)(room, sizeof room);
  SEND_MODE(Send, Isend);
  SEND_MODE(Ssend, Issend);
  SEND_MODE(Rsend, Irsend);
  SEND_MODE(Bsend, Ibsend);
  SIZED(MPI_Buffer_detach)(&detached, &size);
  assert(detached == room && size == sizeof room);
}

static void post_send(void) {
  next_message();
  MPI_Isend(out, 2, MPI_INT, peer, tag, world, &sending);
}

static void receives(void) {
  MPI_Message message;
  post_send();
  SIZED(MPI_Recv)(in, 4, MPI_INT, peer, MPI_ANY_TAG, world, &status);
  MPI_Wait(&sending, MPI_STATUS_IGNORE);
  expect_message();

  post_send();
  SIZED(MPI_Recv_init)(in, 4, MPI_INT, peer, tag, world, &receiving);
  MPI_Start(&receiving);
  finish();
  MPI_Request_free(&receiving);

  post_send();
  MPI_Mprobe(peer, tag, world, &message, MPI_STATUS_IGNORE);
  SIZED(MPI_Mrecv)(in, 4, MPI_INT, &message, &status);
  MPI_Wait(&sending, MPI_STATUS_IGNORE);
  expect_message();

  post_send();
  MPI_Mprobe(peer, tag, world, &message, MPI_STATUS_IGNORE);
  SIZED(MPI_Imrecv)(in, 4, MPI_INT, &message, &receiving);
  assert(message == MPI_MESSAGE_NULL);
  finish();
}

static void exchanges(void) {
  next_message();
  SIZED(MPI_Sendrecv)(out, 2, MPI_INT, peer, tag, in, 4, MPI_INT, peer, tag, world, &status);
  expect_message();
  next_message();
  memcpy(in, out, 2 * sizeof(int));
  SIZED(MPI_Sendrecv_replace)(in, 2, MPI_INT, peer, tag, peer, tag, world, &status);
  expect_message();
  next_message();
  SIZED(MPI_Isendrecv)(out, 2, MPI_INT, peer, tag, in, 4, MPI_INT, peer, tag, world, &receiving);
  finish();
  next_message();
  memcpy(in, out, 2 * sizeof(int));
  SIZED(MPI_Isendrecv_replace)(in, 2, MPI_INT, peer, tag, peer, tag, world, &receiving);
  finish();
}

static void partitions(void) {
  MPI_Request request;
  next_message();
  if (rank == 0) SIZED(MPI_Psend_init)(out, 4, 1, MPI_INT, peer, tag, world, MPI_INFO_NULL, &request);
  if (rank == 1) SIZED(MPI_Precv_init)(in, 2, 2, MPI_INT, peer, tag, world, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (rank == 0) {
    MPI_Pready_range(1, 2, request);
    MPI_Pready_list(2, (int[]){3, 0}, request);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  if (rank == 1) EXPECT_INTS(in, 10 * tag, 10 * tag + 1, 10 * tag + 2, 10 * tag + 3);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  peer = 1 - rank;
  sending = MPI_REQUEST_NULL;
  sends();
  receives();
  exchanges();
  partitions();
  MPI_Finalize();
  return 0;
}
