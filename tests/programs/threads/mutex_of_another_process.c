/* expect: refused ranks=1 saying="waits for another process" */
#include <mpi.h>
#include <pthread.h>

int main(int argc, char **argv) {
  pthread_mutex_t shared;
  pthread_mutexattr_t attributes;
  MPI_Init(&argc, &argv);
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutex_init(&shared, &attributes);
  pthread_mutex_lock(&shared);
  pthread_mutex_lock(&shared);
  MPI_Finalize();
  return 0;
}
