/* Lets a kernel run by itself. Its clock is the thread's processor time, which other programs disturb little. */
#include <time.h>

#define MPI_COMM_WORLD 0

static inline int MPI_Init(int *argc, char ***argv) { return 0; }
static inline int MPI_Finalize(void) { return 0; }
static inline int MPI_Comm_rank(int communicator, int *rank) { return *rank = 0; }
static inline double MPI_Wtime(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}
