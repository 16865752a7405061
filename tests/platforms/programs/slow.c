/* Slow for one known reason. Usage: slow imbalance|latency|bandwidth|late-receiver|test|iprobe|busy-test|hidden */
#include <mpi.h>
#include <mpisim.h>
#include <string.h>

static char data[12500000];
static int rank, size;

static void imbalance(void) {
  for (int step = 0; step < 3000; step++) {
    mpisim_compute_for(rank == 2 ? 5e-3 : 1e-3);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

static void latency(void) {
  for (int lap = 0; lap < 10000; lap++) {
    if (rank > 0 || lap > 0) MPI_Recv(data, 0, MPI_CHAR, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank < size - 1 || lap < 9999) MPI_Send(data, 0, MPI_CHAR, (rank + 1) % size, 0, MPI_COMM_WORLD);
  }
}

/* The message takes 1 ms. Rank 1 computes before it posts the receive, and after. */
static void long_message(double before, double after) {
  MPI_Request request;
  if (rank == 0) MPI_Send(data, sizeof data, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
  if (rank != 1) return;
  mpisim_compute_for(before);
  MPI_Irecv(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
  mpisim_compute_for(after);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Rank 0 computes for 10 ms, and rank 1 polls for its message. */
static void polling(const char *how) {
  MPI_Request request;
  int done = 0;
  if (rank == 0) {
    mpisim_compute_for(10e-3);
    MPI_Send(data, 1, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    return;
  }
  while (!done && how[0] == 'i') MPI_Iprobe(0, 0, MPI_COMM_WORLD, &done, MPI_STATUS_IGNORE);
  MPI_Irecv(data, 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
  for (done = 0; !done && MPI_Wtime() < 1; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    if (how[0] == 'b') mpisim_compute_for(100e-6);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (!strcmp(argv[1], "imbalance")) imbalance();
  else if (!strcmp(argv[1], "latency")) latency();
  else if (!strcmp(argv[1], "bandwidth")) long_message(0, 0);
  else if (!strcmp(argv[1], "late-receiver")) long_message(3e-3, 0.5e-3);
  else if (!strcmp(argv[1], "hidden")) long_message(0, 2e-3);
  else polling(argv[1]);
  MPI_Finalize();
  return 0;
}
