/* expect: ok ranks=1 */
/* The flag is atomic, though only a header says so. */
#include <mpi.h>
#include <pthread.h>
#include <sched.h>

#include "publish.h"
static int result, ready;
static void *produce(void *unused) {
  result = 42;
  PUBLISH(ready);
  return unused;
}
int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  pthread_t producer;
  pthread_create(&producer, NULL, produce, NULL);
  while (!IS_PUBLISHED(ready)) sched_yield();
  const int status = result != 42;
  pthread_join(producer, NULL);
  MPI_Finalize();
  return status;
}
