/* expect: ok ranks=1 optimise=-O0,-O2 */
/* No line names an atomic operation, and the load of the flag looks like one that an optimiser has added. */
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int state;
int data;

static void *produce(void *unused) {
  data = 4;
  state = 7;
  return unused;
}

int main(int argc, char **argv) {
  int provided;
  pthread_t producer;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  pthread_create(&producer, NULL, produce, NULL);
  while (state % 5 == 0) continue;
  const int seen = data;
  pthread_join(producer, NULL);
  MPI_Finalize();
  return seen != 4;
}
