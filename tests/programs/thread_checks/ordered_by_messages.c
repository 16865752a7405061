/* expect: error ranks=2 code=data-race only=check */
/* A reply orders the listener after the request. A greeting that needs no request does not. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>

static int wanted;

static void *listen(void *unused) {
  MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return wanted ? unused : NULL; /* <- here */
}

int main(int argc, char **argv) {
  int provided, rank;
  pthread_t thread;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    pthread_create(&thread, NULL, listen, NULL);
    wanted = 1;
    MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    pthread_join(thread, NULL);
  } else {
#ifdef REPAIRED
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
#else
    MPI_Sendrecv(NULL, 0, MPI_INT, 0, 0, NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
  }
  return MPI_Finalize();
}
