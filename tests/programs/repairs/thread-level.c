/* expect: error ranks=2 code=thread-level */
/* A listener thread receives, after plain MPI_Init. */
#include <mpi.h>
#include <pthread.h>
static void *receive(void *unused) {
  int news;
  MPI_Recv(&news, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
  return unused;
}
int main(int argc, char **argv) {
  int provided, rank;
#ifdef REPAIRED
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
#else
  MPI_Init(&argc, &argv);
#endif
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  pthread_t listener;
  pthread_create(&listener, NULL, receive, NULL);
  MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  pthread_join(listener, NULL);
  MPI_Finalize();
}
