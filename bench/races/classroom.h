/* What the programs share. Each is correct, unless its argument names a fault to plant. */
#include <assert.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 16, MOST_POSTS = 200 };
typedef struct {
  int a, b, c;
} Note;

static int rank, size, posts;
static const char *fault;
static Note posted[MOST_POSTS];
static MPI_Request requests[MOST_POSTS];

static void begin(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  assert(size <= MOST_RANKS);
  fault = argc > 1 ? argv[1] : "";
}

static int planted(const char *name) { return strcmp(fault, name) == 0; }

static unsigned scramble(unsigned x) {
  x = (x + 1) * 2654435761u;
  return (x ^ x >> 15) * 2246822519u >> 8;
}

static void tell(int to, int tag, Note note) { MPI_Send(&note, 3, MPI_INT, to, tag, MPI_COMM_WORLD); }

/* Like tell, for a receiver that may be sending too. */
static void post(int to, int tag, Note note) {
  int slot = posts;
  if (posts < MOST_POSTS) posts++;
  else MPI_Waitany(posts, requests, &slot, MPI_STATUS_IGNORE);
  posted[slot] = note;
  MPI_Isend(&posted[slot], 3, MPI_INT, to, tag, MPI_COMM_WORLD, &requests[slot]);
}

static Note hear(int from, int tag, MPI_Status *status) {
  Note note;
  MPI_Recv(&note, 3, MPI_INT, from, tag, MPI_COMM_WORLD, status);
  return note;
}

/* Waits for a message only if there is nothing else to do. */
static int has_mail(int busy, MPI_Status *status) {
  int found;
  do MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, status);
  while (!found && !busy);
  return found;
}

static int total(int own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

static int end(void) {
  MPI_Waitall(posts, requests, MPI_STATUSES_IGNORE);
  return MPI_Finalize();
}
