/* expect: ok ranks=2 */
/* While receives are pending, their neighbours in memory are used by the program, libc and the kernel. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct Neighbours {
  char before[24];
  int pending;
  char after[24];
  struct stat facts;
};

static struct Neighbours global;
static struct {
  char large[8 << 20];
  struct Neighbours neighbours;
} in_large_global;
static _Thread_local struct Neighbours thread_local_ones;

static void work(struct Neighbours *near, int job) {
  if (job == 0) assert(stat("/dev/null", &near->facts) == 0);
  if (job == 1) assert(snprintf(near->after, sizeof near->after, "%s!", near->before) == 6);
  if (job == 2) sleep(1), free(strdup(near->before));
  if (job != 3) return;
  FILE *zeros = fopen("/dev/zero", "r");
  assert(read(fileno(zeros), near->after, 8) == 8 && near->after[0] == 0);
  fclose(zeros);
}

/* A macro, since each call site is watched only for a while. */
#define EXCHANGE(near, job)                                                 \
  do {                                                                      \
    MPI_Request request;                                                    \
    strcpy((near)->before, "hello");                                        \
    MPI_Irecv(&(near)->pending, 1, MPI_INT, 1 - rank, 0, world, &request);  \
    work(near, job);                                                        \
    MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, world);                        \
    MPI_Wait(&request, MPI_STATUS_IGNORE);                                  \
    assert((near)->pending == 1 - rank);                                    \
  } while (0)
#define EACH_JOB(near) \
  EXCHANGE(near, 0);   \
  EXCHANGE(near, 1);   \
  EXCHANGE(near, 2);   \
  EXCHANGE(near, 3)

int main(int argc, char **argv) {
  const MPI_Comm world = MPI_COMM_WORLD;
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  struct Neighbours local, *on_heap = malloc(sizeof *on_heap);
  EACH_JOB(&local);
  EACH_JOB(on_heap);
  EACH_JOB(&global);
  EACH_JOB(&in_large_global.neighbours);
  EACH_JOB(&thread_local_ones);
  free(on_heap);
  MPI_Finalize();
  return 0;
}
