/* expect: crash ranks=2 code=program-aborted fix="install a handler" */
/* A signal asks for a checkpoint, and nothing handles it. */
#include <mpi.h>
#include <signal.h>
static volatile sig_atomic_t requested;
void note_request(int signal) { requested = signal; }
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#ifdef REPAIRED
  signal(SIGUSR1, note_request);
#endif
  raise(SIGUSR1); /* <- here */
  MPI_Finalize();
}
