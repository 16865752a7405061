/* Ricart and Agrawala's mutual exclusion. Each rank uses a shared printer once. */
#include <mpi.h>
#include <mpisim.h>
#include <pthread.h>
#include <stdio.h>

enum { REQUEST, REPLY };
enum { PRINTER, MOST_RANKS = 16 };

static int rank, size;

/* The mutex guards all of these. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t replied = PTHREAD_COND_INITIALIZER;
static int lamport, wanting, my_stamp, replies, deferred[MOST_RANKS];

/* It never waits, since there is a buffer with room for all messages. */
static void send(int to, int tag, int stamp) { MPI_Bsend(&stamp, 1, MPI_INT, to, tag, MPI_COMM_WORLD); }

static int goes_before_me(int stamp, int other) {
  return stamp < my_stamp || (stamp == my_stamp && other < rank);
}

/* Each other rank sends one request and one reply. */
static void *listen(void *unused) {
  for (int left = 2 * (size - 1); left > 0; left--) {
    int stamp;
    MPI_Status status;
    MPI_Recv(&stamp, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    pthread_mutex_lock(&mutex);
    if (status.MPI_TAG == REPLY) {
      if (++replies == size - 1) pthread_cond_signal(&replied);
    } else {
      if (stamp > lamport) lamport = stamp;
      if (!wanting || goes_before_me(stamp, status.MPI_SOURCE))
        send(status.MPI_SOURCE, REPLY, 0);
      else
        deferred[status.MPI_SOURCE] = 1;
    }
    pthread_mutex_unlock(&mutex);
  }
  return unused;
}

static void acquire(void) {
  pthread_mutex_lock(&mutex);
  wanting = 1;
  my_stamp = ++lamport;
  for (int other = 0; other < size; other++)
    if (other != rank) send(other, REQUEST, my_stamp);
  while (replies < size - 1) pthread_cond_wait(&replied, &mutex);
  pthread_mutex_unlock(&mutex);
}

static void release(void) {
  pthread_mutex_lock(&mutex);
  wanting = 0;
  for (int other = 0; other < size; other++)
    if (deferred[other]) send(other, REPLY, 0);
  pthread_mutex_unlock(&mutex);
}

int main(int argc, char **argv) {
  static char buffer[2 * MOST_RANKS * (sizeof(int) + MPI_BSEND_OVERHEAD)];
  int provided;
  pthread_t listener;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (provided < MPI_THREAD_MULTIPLE || size > MOST_RANKS) MPI_Abort(MPI_COMM_WORLD, 1);
  MPI_Buffer_attach(buffer, sizeof buffer);
  pthread_create(&listener, NULL, listen, NULL);

  acquire();
  mpisim_enter(PRINTER);
  printf("rank %d prints\n", rank);
  mpisim_leave(PRINTER);
  release();

  pthread_join(listener, NULL);
  MPI_Finalize();
  return 0;
}
