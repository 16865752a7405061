/* choices TASK [STORY]: rank 0 prints the story of the choices made, and fails if it is STORY, or if none is given.
   The stored files name its lines and count its MPI calls, so it must stay as it is. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define ANY MPI_ANY_SOURCE
static int rank, size;
static char story[64];

static void note(int number) { sprintf(story + strlen(story), "%d", number); }
static void give(int to, int tag) { MPI_Send(&rank, 1, MPI_INT, to, tag, WORLD); }
static int take(int from, int tag) {
  int sender;
  MPI_Recv(&sender, 1, MPI_INT, from, tag, WORLD, MPI_STATUS_IGNORE);
  return sender;
}
static void note_all(int mine) {
  int all[8];
  MPI_Gather(&mine, 1, MPI_INT, all, 1, MPI_INT, 0, WORLD);
  for (int i = 0; rank == 0 && i < size; ++i) note(all[i]);
}

static void wildcards(const char* how) {
  if (rank != 0) give(0, 0);
  for (int i = 1; rank == 0 && i < size; ++i) {
    int sender, found = 0;
    MPI_Status status;
    MPI_Request request;
    MPI_Message message;
    if (!strcmp(how, "recv")) sender = take(ANY, 0);
    if (!strcmp(how, "irecv")) {
      MPI_Irecv(&sender, 1, MPI_INT, ANY, MPI_ANY_TAG, WORLD, &request);
      MPI_Wait(&request, &status);
    }
    if (!strcmp(how, "probe")) {
      MPI_Probe(ANY, 0, WORLD, &status);
      sender = take(status.MPI_SOURCE, 0);
    }
    if (!strcmp(how, "mprobe")) {
      MPI_Mprobe(ANY, 0, WORLD, &message, &status);
      MPI_Mrecv(&sender, 1, MPI_INT, &message, &status);
    }
    if (!strcmp(how, "iprobe")) {
      while (!found) MPI_Iprobe(ANY, 0, WORLD, &found, &status);
      sender = take(status.MPI_SOURCE, 0);
    }
    note(sender);
  }
}

static void requests(const char* how) {
  int values[8], indices[8], left = size - 1;
  MPI_Request all[8];
  if (rank != 0) give(0, 0);
  if (rank != 0) return;
  for (int i = 1; i < size; ++i) MPI_Irecv(&values[i], 1, MPI_INT, i, 0, WORLD, &all[i - 1]);
  for (int misses = 0; left > 0;) {
    int count = 1;
    if (!strcmp(how, "waitany") || misses == 2) MPI_Waitany(size - 1, all, indices, MPI_STATUS_IGNORE);
    else if (!strcmp(how, "testany")) MPI_Testany(size - 1, all, indices, &count, MPI_STATUS_IGNORE);
    else if (!strcmp(how, "waitsome")) MPI_Waitsome(size - 1, all, &count, indices, MPI_STATUSES_IGNORE);
    else MPI_Testsome(size - 1, all, &count, indices, MPI_STATUSES_IGNORE);
    for (int i = 0; i < count; ++i) note(indices[i] + 1);
    note(0);
    left -= count;
    misses += count == 0;
  }
}

/* The story is the number of polls, or 0 if a hundred found nothing. */
static void polls(const char* how) {
  int found = 0, count = 0, value;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 1) give(0, 0);
  if (rank != 0) return;
  if (strcmp(how, "iprobe")) MPI_Irecv(&value, 1, MPI_INT, 1, 0, WORLD, &request);
  for (; !found && count < (strcmp(how, "once") ? 100 : 1); ++count) {
    if (!strcmp(how, "iprobe")) MPI_Iprobe(1, 0, WORLD, &found, MPI_STATUS_IGNORE);
    if (!strcmp(how, "test") || !strcmp(how, "once")) MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    if (!strcmp(how, "testall")) MPI_Testall(1, &request, &found, MPI_STATUSES_IGNORE);
  }
  if (!strcmp(how, "iprobe")) take(1, 0);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  note(found ? count : 0);
}

static void cancel(const char* how) {
  int value, cancelled;
  MPI_Request request;
  MPI_Status status;
  if (rank == 0) MPI_Irecv(&value, 1, MPI_INT, 1, 0, WORLD, &request);
  if (rank == 1) MPI_Isend(&rank, 1, MPI_INT, 0, 0, WORLD, &request);
  if (strcmp(how, "early")) MPI_Barrier(WORLD);
  if (rank == 0) MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  if (rank == 0 && cancelled) take(1, 0);
  note(cancelled);
}

/* Rank 2's message comes first only if a send, or the broadcast, returns without waiting. */
static void buffering(const char* how) {
  int value = 0;
  if (rank == 0) note(take(ANY, 0));
  if (rank == 1) give(0, 0);
  if (!strcmp(how, "bcast")) MPI_Bcast(&value, 1, MPI_INT, 2, WORLD);
  else if (rank == 1) give(2, 1);
  else if (rank == 2) take(1, 1);
  if (rank == 2) give(0, 0);
  if (rank == 0) note(take(ANY, 0));
}

static void window(const char* how) {
  int cell = 0, one = 1, zero = 0, ticket = -1;
  MPI_Win win;
  MPI_Win_create(&cell, sizeof cell, sizeof cell, MPI_INFO_NULL, WORLD, &win);
  if (!strcmp(how, "fence")) {
    MPI_Win_fence(0, win);
    MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, 0, MPI_SUM, win);
    MPI_Win_fence(0, win);
  } else if (!strcmp(how, "lock")) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Get(&ticket, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_flush(0, win);
    const int next = ticket + 1;
    MPI_Put(&next, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_unlock(0, win);
  } else if (!strcmp(how, "cycle")) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - rank, 0, win);
    MPI_Win_unlock(1 - rank, win);
    MPI_Win_unlock(rank, win);
  } else {
    MPI_Win_lock_all(0, win);
    if (!strcmp(how, "swap")) MPI_Compare_and_swap(&one, &zero, &ticket, MPI_INT, 0, 0, win);
    else MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, 0, MPI_SUM, win);
    MPI_Win_unlock_all(win);
  }
  MPI_Win_free(&win);
  note_all(ticket);
}

static void shared_pointer(void) {
  int order[8];
  MPI_File file;
  MPI_File_open(WORLD, "log.bin", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  MPI_File_set_atomicity(file, 1);
  MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_File_read_at(file, 0, order, size, MPI_INT, MPI_STATUS_IGNORE);
  for (int i = 0; rank == 0 && i < size; ++i) note(order[i]);
  MPI_File_close(&file);
}

/* More choices than a schedule keeps. */
static void many(void) {
  for (int i = 0; i < 1100; ++i) {
    if (rank == 1) give(0, 1);
    if (rank == 0) take(ANY, 1);
  }
  wildcards("recv");
}

static void input(void) {
  long bytes = 0, sum = 0;
  for (int letter; rank == 0 && (letter = getchar()) != EOF; ++bytes) sum = (31 * sum + letter) % 100003;
  if (rank == 0) printf("%ld bytes, sum %ld\n", bytes, sum);
  wildcards("recv");
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  const char* task = argv[1];
  const char* how = strchr(task, '-') + 1;
  MPI_Comm copy;
  if (!strncmp(task, "wildcard-", 9)) wildcards(how);
  if (!strncmp(task, "request-", 8)) requests(how);
  if (!strncmp(task, "poll-", 5)) polls(how);
  if (!strncmp(task, "cancel-", 7)) cancel(how);
  if (!strncmp(task, "buffering-", 10)) buffering(how);
  if (!strncmp(task, "window-", 7)) window(how);
  if (!strcmp(task, "file-pointer")) shared_pointer();
  if (!strcmp(task, "many-choices")) many();
  if (!strcmp(task, "standard-input")) input();
  if (!strcmp(task, "leak-communicator")) MPI_Comm_dup(WORLD, &copy);
  if (!strcmp(task, "send-first")) give(1 - rank, 0), note(take(1 - rank, 0));
  if (rank == 0) printf("%s\n", story), fflush(stdout);
  assert(rank != 0 || (argc > 2 && strcmp(story, argv[2]) != 0));
  return MPI_Finalize();
}
