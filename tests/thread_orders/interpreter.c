/* Runs the plan in its first argument with real threads. The second lists the results that are possible. Each ends
 * in an assertion on a line of its own, so `check --keep-going` reports one for each that it reaches. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { LOCK, UNLOCK, TRY_LOCK, UPDATE, READ, EXCHANGE, LOAD, POST, AWAIT, SEND, SSEND, RECEIVE, PROBE };
enum { MOST_THREADS = 3, MOST_OPERATIONS = 16 };

struct operation {
  int kind, object, tag;
};
struct thread {
  int length;
  struct operation operations[MOST_OPERATIONS];
  unsigned seen;
  pthread_t handle;
};

static int rank, thread_count;
static struct thread threads[MOST_THREADS];
static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static unsigned plain[2];
static atomic_uint atomic;
static sem_t posts;

static unsigned mixed(unsigned seen, unsigned value) { return seen * 31 + value + 1; }

/* Returns the position of the next operation. */
static int perform(struct thread *self, int position) {
  const struct operation *next = &self->operations[position];
  const int object = next->object, source = object < 0 ? MPI_ANY_SOURCE : object;
  const int tag = next->tag < 0 ? MPI_ANY_TAG : next->tag;
  unsigned mark = 100 * rank + 20 * (int)(self - threads) + position, value = 0;
  MPI_Status status;
  switch (next->kind) {
    case LOCK: pthread_mutex_lock(&locks[object]); return position + 1;
    case UNLOCK: pthread_mutex_unlock(&locks[object]); return position + 1;
    case UPDATE: plain[object] = mixed(plain[object], mark); return position + 1;
    case POST: sem_post(&posts); return position + 1;
    case AWAIT: sem_wait(&posts); return position + 1;
    case SEND: MPI_Send(&mark, 1, MPI_UNSIGNED, object, tag, MPI_COMM_WORLD); return position + 1;
    case SSEND: MPI_Ssend(&mark, 1, MPI_UNSIGNED, object, tag, MPI_COMM_WORLD); return position + 1;
    case TRY_LOCK: value = pthread_mutex_trylock(&locks[object]) != 0; position += 2 * value; break;
    case READ: value = plain[object]; break;
    case EXCHANGE: value = atomic_exchange(&atomic, mark + 1); break;
    case LOAD: value = atomic_load(&atomic); break;
    case RECEIVE: MPI_Recv(&value, 1, MPI_UNSIGNED, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE); break;
    case PROBE:
      MPI_Probe(source, tag, MPI_COMM_WORLD, &status);
      value = 2 * status.MPI_SOURCE + status.MPI_TAG;
  }
  self->seen = mixed(self->seen, value);
  return position + 1;
}

/* With no loop, the bound on loops leaves nothing out. */
#define STEP(n) if (next == (n) && next < self->length) next = perform(self, next);
#define FOUR_STEPS(n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3)
static void *run(void *argument) {
  struct thread *self = argument;
  int next = 0;
  FOUR_STEPS(0) FOUR_STEPS(4) FOUR_STEPS(8) FOUR_STEPS(12)
  return NULL;
}

static void read_plan(char *text) {
  for (int owner = 0; owner <= rank; owner++) {
    thread_count = strtol(text, &text, 10);
    for (struct thread *thread = threads; thread < threads + thread_count; thread++) {
      thread->length = strtol(text, &text, 10);
      for (struct operation *each = thread->operations; each < thread->operations + thread->length; each++) {
        each->kind = strtol(text, &text, 10);
        each->object = strtol(text, &text, 10);
        each->tag = strtol(text, &text, 10);
      }
    }
  }
}

static void crash_by_result(unsigned result, char *possible) {
  for (unsigned number = 0; *possible != '\0'; number++) {
    if (strtoul(possible, &possible, 10) != result) continue;
#include "assertions.h"
  }
  abort();
}

int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  read_plan(argv[1]);
  sem_init(&posts, 0, 0);
  for (int i = 1; i < thread_count; i++) pthread_create(&threads[i].handle, NULL, run, &threads[i]);
  run(&threads[0]);
  for (int i = 1; i < thread_count; i++) pthread_join(threads[i].handle, NULL);

  unsigned own = mixed(mixed(plain[0], plain[1]), atomic), all[2];
  for (int i = 0; i < thread_count; i++) own = own * 1009 + threads[i].seen;
  MPI_Allgather(&own, 1, MPI_UNSIGNED, all, 1, MPI_UNSIGNED, MPI_COMM_WORLD);
  MPI_Finalize();
  if (rank == 0) crash_by_result(all[0] * 100003 + all[1], argv[2]);
  return 0;
}
