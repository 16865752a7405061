/* expect: error ranks=2 code=concurrent-collectives only=check */
/* A helper thread and the main one enter barriers of one communicator. */
#include <mpi.h>
#include <pthread.h>
static MPI_Comm helper_comm;
static void *meet(void *unused) {
  MPI_Barrier(helper_comm); /* <- here */
  return unused;
}
int main(int argc, char **argv) {
  int provided, rank;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#ifdef REPAIRED
  MPI_Comm_dup(MPI_COMM_WORLD, &helper_comm);
#else
  helper_comm = MPI_COMM_WORLD;
#endif
  pthread_t helper;
  pthread_create(&helper, NULL, meet, NULL);
  MPI_Barrier(MPI_COMM_WORLD); /* <- here */
  pthread_join(helper, NULL);
#ifdef REPAIRED
  MPI_Comm_free(&helper_comm);
#endif
  MPI_Finalize();
}
