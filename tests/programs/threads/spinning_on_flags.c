/* expect: ok ranks=2 */
/* Neither loop makes a call, and each needs another thread to end it. */
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int started, arrived;

static void *listen_once(void *value) {
  while (!started) continue;
  MPI_Recv(value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  arrived = 1;
  return NULL;
}

int main(int argc, char **argv) {
  int provided, rank, value;
  pthread_t listener;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  pthread_create(&listener, NULL, listen_once, &value);
  started = 1;
  MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  while (!arrived) continue;
  pthread_join(listener, NULL);
  MPI_Finalize();
  return value != 1 - rank;
}
