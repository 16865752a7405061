/* expect: deadlock ranks=2 code=thread-deadlock only=check saying="thread 1 -> rank 1's main thread" */
/* If both listeners take their mutexes first, they wait for messages that the main threads cannot send. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>

static pthread_mutex_t state = PTHREAD_MUTEX_INITIALIZER;
static int latest;

static void *listen(void *unused) {
  int value;
#ifdef REPAIRED
  MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  pthread_mutex_lock(&state);
#else
  pthread_mutex_lock(&state);
  MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
#endif
  latest = value;
  pthread_mutex_unlock(&state);
  return unused;
}

int main(int argc, char **argv) {
  int provided, rank;
  pthread_t thread;
  MPI_Request request;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  pthread_create(&thread, NULL, listen, NULL);
  pthread_mutex_lock(&state);
  MPI_Isend(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  pthread_mutex_unlock(&state);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  pthread_join(thread, NULL);
  return MPI_Finalize();
}
