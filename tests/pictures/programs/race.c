/* Rank 0 takes it for granted that rank 1's report comes first. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>

int myRank;

static int receiveReport(void) {
  int report;
  MPI_Recv(&report, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  printf("got %d\n", report);
  return report;
}

static void sendReport(int report) { MPI_Send(&report, 1, MPI_INT, 0, 0, MPI_COMM_WORLD); }

int main(int argc, char** argv) {
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &myRank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (myRank == 0) {
    int first = receiveReport();
    for (int i = 2; i < size; i++) receiveReport();
    assert(first == 10);
  } else {
    sendReport(10 * myRank);
  }
  MPI_Finalize();
  return 0;
}
