/* expect: deadlock ranks=2 code=receive-never-matched saying="waits for thread 1 to end" */
/* Nothing tells the listener to end. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>

static void *listen(void *unused) {
  MPI_Status status;
  do MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status); /* <- here */
  while (status.MPI_TAG == 0);
  return unused;
}

int main(int argc, char **argv) {
  int provided, rank;
  pthread_t thread;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  pthread_create(&thread, NULL, listen, NULL);
#ifdef REPAIRED
  MPI_Send(NULL, 0, MPI_INT, rank, 1, MPI_COMM_WORLD);
#endif
  pthread_join(thread, NULL);
  return MPI_Finalize();
}
