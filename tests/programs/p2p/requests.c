/* expect: ok ranks=2 */
/* The Wait and Test families, cancelling, and generalised requests. */
#include <assert.h>
#include <mpi.h>
#include <stddef.h>

static const MPI_Comm world = MPI_COMM_WORLD;
static int rank;

enum Way { WAIT_ANY, WAIT_SOME, TEST_ANY, TEST_SOME, TEST_ALL, WAYS };

/* Completes some of three requests, and returns how many. */
static int complete(enum Way way, MPI_Request requests[3], int indices[3], MPI_Status statuses[3]) {
  int count = 1;
  if (way == WAIT_ANY) MPI_Waitany(3, requests, indices, statuses);
  if (way == WAIT_SOME) MPI_Waitsome(3, requests, &count, indices, statuses);
  if (way == TEST_ANY) MPI_Testany(3, requests, indices, &count, statuses);
  if (way == TEST_SOME) MPI_Testsome(3, requests, &count, indices, statuses);
  if (way != TEST_ALL) return count;
  MPI_Testall(3, requests, &count, statuses);
  if (!count) return 0;
  assert(statuses[1].MPI_SOURCE == MPI_ANY_SOURCE);
  indices[0] = 0, indices[1] = 2, statuses[1] = statuses[2];
  return 2;
}

static void each_request_once(enum Way way) {
  if (rank == 0) {
    for (int tag = 0; tag < 3; tag += 2) MPI_Send(&tag, 1, MPI_INT, 1, tag, world);
    return;
  }
  int values[3] = {-1, -1, -1}, indices[3], seen = 0;
  MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Status statuses[3];
  for (int tag = 0; tag < 3; tag += 2) MPI_Irecv(&values[tag], 1, MPI_INT, 0, tag, world, &requests[tag]);
  while (seen != 5) {
    for (int i = complete(way, requests, indices, statuses); i-- > 0;) {
      const int index = indices[i];
      assert(!(seen & 1 << index) && values[index] == index && statuses[i].MPI_TAG == index);
      assert(requests[index] == MPI_REQUEST_NULL);
      seen |= 1 << index;
    }
  }
}

static void nothing_active(void) {
  int index, flag, count;
  MPI_Status status;
  MPI_Request requests[2] = {MPI_REQUEST_NULL};
  MPI_Recv_init(NULL, 0, MPI_INT, 0, 0, world, &requests[1]);
  MPI_Waitany(2, requests, &index, &status);
  assert(index == MPI_UNDEFINED && status.MPI_TAG == MPI_ANY_TAG);
  MPI_Testany(2, requests, &index, &flag, &status);
  assert(index == MPI_UNDEFINED && flag);
  MPI_Waitsome(2, requests, &count, &index, &status);
  assert(count == MPI_UNDEFINED);
  MPI_Test(&requests[1], &flag, &status);
  assert(flag && requests[1] != MPI_REQUEST_NULL);
  MPI_Request_free(&requests[1]);
}

static void peek_then_test(void) {
  int theirs = -1, flag = 0;
  MPI_Request request;
  MPI_Status status;
  MPI_Isendrecv(&rank, 1, MPI_INT, 1 - rank, 4, &theirs, 1, MPI_INT, 1 - rank, 4, world, &request);
  while (!flag) MPI_Request_get_status(request, &flag, &status);
  assert(theirs == 1 - rank && status.MPI_TAG == 4);
  status.MPI_TAG = 0;
  MPI_Test(&request, &flag, &status);
  assert(flag && status.MPI_TAG == 4 && request == MPI_REQUEST_NULL);
}

static void cancel_and_free(void) {
  static const int sent = 5;
  int value = 0, cancelled;
  MPI_Request request;
  MPI_Status status;
  MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 99, world, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  assert(cancelled && value == 0);

  MPI_Isend(&sent, 1, MPI_INT, 1 - rank, 5, world, &request);
  MPI_Request_free(&request);
  MPI_Recv(&value, 1, MPI_INT, 1 - rank, 5, world, MPI_STATUS_IGNORE);
  assert(value == sent && request == MPI_REQUEST_NULL);
}

static int query(void *freed, MPI_Status *status) {
  assert(!*(int *)freed);
  MPI_Status_set_elements(status, MPI_INT, 6);
  return MPI_Status_set_tag(status, 8);
}
static int release(void *freed) { return ++*(int *)freed, MPI_SUCCESS; }
static int cancel(void *freed, int complete) { return freed != NULL && !complete ? MPI_SUCCESS : MPI_ERR_OTHER; }

static void generalised(void) {
  int freed = 0, flag, count;
  MPI_Request request, copy;
  MPI_Status status;
  MPI_Grequest_start(query, release, cancel, &freed, &request);
  MPI_Test(&request, &flag, &status);
  MPI_Cancel(&request);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  assert(!flag && freed == 1 && count == 6 && status.MPI_TAG == 8);

  MPI_Grequest_start(query, release, cancel, &freed, &request);
  copy = request;
  MPI_Request_free(&request);
  assert(freed == 1);
  MPI_Grequest_complete(copy);
  assert(freed == 2);
}

static void thousands_pending(void) {
  enum { MANY = 3000 };
  static int values[MANY];
  static MPI_Request requests[MANY];
  for (int i = 0; i < MANY; i++) {
    const int place = i * 7 % MANY;
    if (rank == 0) values[place] = i;
    if (rank == 0) MPI_Isend(&values[place], 1, MPI_INT, 1, 6, world, &requests[i]);
    if (rank == 1) MPI_Irecv(&values[place], 1, MPI_INT, 0, 6, world, &requests[i]);
  }
  MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < MANY; i++) assert(values[i * 7 % MANY] == i);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  thousands_pending();
  nothing_active();
  generalised();
  cancel_and_free();
  peek_then_test();
  for (enum Way way = 0; way < WAYS; way++) each_request_once(way);
  MPI_Finalize();
  return 0;
}
