/* expect: error ranks=2 code=data-race only=check fix="Hold one mutex" */
/* A helper thread and the main one both count the items that they have handled. */
#include <mpi.h>
#include <pthread.h>
static int handled;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *handle(void *unused) {
#ifdef REPAIRED
  pthread_mutex_lock(&lock);
  handled++;
  pthread_mutex_unlock(&lock);
#else
  handled++; /* <- here */
#endif
  return unused;
}
int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  pthread_t helper;
  pthread_create(&helper, NULL, handle, NULL);
  handle(NULL);
  pthread_join(helper, NULL);
  MPI_Finalize();
}
