/* expect: ok ranks=2 */
/* Both threads wait in loops, one for a message and one for the other. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int heard;

static void *listen(void *unused) {
  for (int found = 0; !found; usleep(100)) MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  pthread_mutex_lock(&mutex);
  heard = 1;
  pthread_mutex_unlock(&mutex);
  return unused;
}

int main(int argc, char **argv) {
  int provided, rank;
  pthread_t thread;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  pthread_create(&thread, NULL, listen, NULL);
  MPI_Send(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  for (int done = 0; !done;) {
    pthread_mutex_lock(&mutex);
    done = heard;
    pthread_mutex_unlock(&mutex);
  }
  pthread_join(thread, NULL);
  return MPI_Finalize();
}
