/* Included ahead of a workload, this makes it behave as students' programs do: around each receive, wait
   for any and global sum it times itself, uses the heap and prints. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static double waited;
static int calls;

static char *before_call(void) {
  waited -= MPI_Wtime();
  char *note = malloc(64);
  snprintf(note, 64, "call %d is over", ++calls);
  return note;
}

static void after_call(char *note) {
  waited += MPI_Wtime();
  puts(note);
  free(note);
}

#define OBSERVED(call)           \
  do {                           \
    char *note_ = before_call(); \
    call;                        \
    after_call(note_);           \
  } while (0)
#define MPI_Recv(...) OBSERVED(MPI_Recv(__VA_ARGS__))
#define MPI_Sendrecv(...) OBSERVED(MPI_Sendrecv(__VA_ARGS__))
#define MPI_Waitany(...) OBSERVED(MPI_Waitany(__VA_ARGS__))
#define MPI_Allreduce(...) OBSERVED(MPI_Allreduce(__VA_ARGS__))
#define MPI_Finalize() (printf("waited %g s\n", waited), MPI_Finalize())
