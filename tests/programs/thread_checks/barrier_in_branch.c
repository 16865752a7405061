/* expect: deadlock ranks=2 code=thread-deadlock saying="Have every thread reach each barrier" */
/* One thread never comes to the barrier. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>

static pthread_barrier_t barrier;

static void *work(void *has_work) {
  if (has_work) pthread_barrier_wait(&barrier); /* <- here */
  return NULL;
}

int main(int argc, char **argv) {
  int provided;
  pthread_t threads[2];
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  pthread_barrier_init(&barrier, NULL, 2);
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, i == 0 ? argv : NULL);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  return MPI_Finalize();
}
