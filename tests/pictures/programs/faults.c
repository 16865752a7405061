/* The last rank commits the fault that the argument names, while the others wait for it. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int badge;

static int descend(int depth) { return depth < 0 ? 0 : descend(depth + 1) + 1; }

static void awaitRank(int source) {
  int value;
  MPI_Recv(&value, 1, MPI_INT, source, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void misbehave(const char* fault, int rank) {
  int* volatile nowhere = NULL;
  if (!strcmp(fault, "null")) *nowhere = rank;
  if (!strcmp(fault, "overflow")) descend(0);
  if (!strcmp(fault, "misuse")) MPI_Send(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
  if (!strcmp(fault, "abort")) MPI_Abort(MPI_COMM_WORLD, 3);
  if (!strcmp(fault, "exit")) exit(4);
  awaitRank(0);
}

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  badge = 100 + rank;
  printf("</script><img src=x onerror=\"window.injected=1\"> \xff from %d\n", rank);
  MPI_Barrier(MPI_COMM_WORLD);
  if (!strcmp(argv[1], "send")) {
    MPI_Send(&rank, 1, MPI_INT, 1 - rank, 7, MPI_COMM_WORLD);
    awaitRank(1 - rank);
  } else if (rank == size - 1) {
    misbehave(argv[1], rank);
  } else {
    awaitRank(size - 1);
  }
  MPI_Finalize();
  return 0;
}
