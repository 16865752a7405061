/* expect: deadlock ranks=1 code=thread-deadlock only=check saying="pthread_cond_wait" */
/* A signal that nobody waits for is lost. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int ready;

static void *prepare(void *unused) {
  pthread_mutex_lock(&mutex);
  ready = 1;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&mutex);
  return unused;
}

int main(int argc, char **argv) {
  int provided;
  pthread_t thread;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  pthread_create(&thread, NULL, prepare, NULL);
  pthread_mutex_lock(&mutex);
#ifdef REPAIRED
  while (!ready)
#endif
    pthread_cond_wait(&changed, &mutex); /* <- here */
  pthread_mutex_unlock(&mutex);
  pthread_join(thread, NULL);
  return MPI_Finalize();
}
