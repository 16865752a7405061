/* expect: deadlock ranks=1 code=thread-deadlock */
/* The main thread joins a worker while it holds the lock that the worker needs. */
#include <mpi.h>
#include <pthread.h>
static pthread_mutex_t results = PTHREAD_MUTEX_INITIALIZER;
static void *work(void *unused) {
  pthread_mutex_lock(&results); /* <- here */
  pthread_mutex_unlock(&results);
  return unused;
}
int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  pthread_t worker;
  pthread_mutex_lock(&results);
  pthread_create(&worker, NULL, work, NULL);
#ifdef REPAIRED
  pthread_mutex_unlock(&results);
  pthread_join(worker, NULL);
#else
  pthread_join(worker, NULL); /* <- here */
  pthread_mutex_unlock(&results);
#endif
  MPI_Finalize();
}
