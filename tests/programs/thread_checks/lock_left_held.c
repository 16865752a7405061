/* expect: deadlock ranks=1 code=thread-deadlock saying="never unlocked" */
/* The thread returns early, with the mutex. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *work(void *job) {
  pthread_mutex_lock(&mutex);
  if (job == NULL) return NULL;
  pthread_mutex_unlock(&mutex);
  return job;
}

int main(int argc, char **argv) {
  int provided;
  pthread_t thread;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
  pthread_mutex_lock(&mutex); /* <- here */
  return MPI_Finalize();
}
