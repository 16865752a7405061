/* Prints when rank 0's listener hears a message that is sent after 1 ms, while its main thread computes. */
#include <mpi.h>
#include <mpisim.h>
#include <pthread.h>
#include <stdio.h>

static void *listen_once(void *heard) {
  MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  *(double *)heard = MPI_Wtime();
  return NULL;
}

int main(int argc, char **argv) {
  int provided, rank;
  double heard;
  pthread_t listener;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) pthread_create(&listener, NULL, listen_once, &heard);
  mpisim_compute_for(rank == 0 ? 1 : 0.001);
  if (rank == 0) {
    pthread_join(listener, NULL);
    printf("%.3f %.3f\n", heard, MPI_Wtime());
  } else {
    MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
