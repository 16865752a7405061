/* Prints, for sizes from 8 bytes to 8 MB, the microseconds of a message in a ping-pong, in a stream of blocking sends, and
   in windows of non-blocking ones. Each is the best of PASSES. Usage: traffic PASSES, on 2 ranks */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PING_PONG, STREAM, WINDOWS, PATTERNS, WINDOW = 16, MOST = 8000000 };
static const int sizes[] = {8, 64, 500, 2000, 6000, 16384, 50000, 100000, 262144, 1000000, 3000000, MOST};
enum { SIZES = sizeof sizes / sizeof *sizes };
static int rank;
static char *out, *in;

static void window(int bytes, int count) {
  MPI_Request requests[WINDOW];
  for (int i = 0; i < count; i++) {
    if (rank == 0) MPI_Isend(out, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &requests[i]);
    else MPI_Irecv(in + (size_t)i * bytes, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &requests[i]);
  }
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

static void pass(int from, int bytes) {
  if (rank == from) MPI_Send(out, bytes, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD);
  else MPI_Recv(in, bytes, MPI_CHAR, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static double seconds_a_message(int pattern, int bytes) {
  const int width = MOST / bytes < WINDOW ? MOST / bytes : WINDOW;
  const int count = width * (bytes < 10000 ? 32 : bytes <= 100000 ? 4 : 2);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int i = 0; i < count; i += pattern == WINDOWS ? width : 1) {
    if (pattern == WINDOWS) window(bytes, width);
    else pass(pattern == PING_PONG ? i % 2 : 0, bytes);
  }
  if (pattern != PING_PONG) pass(1, 0);
  return (MPI_Wtime() - start) / count;
}

int main(int argc, char **argv) {
  static double best[SIZES][PATTERNS];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  out = memset(malloc(MOST), 1, MOST);
  in = memset(malloc(MOST), 1, MOST);
  for (int turn = 0; turn < atoi(argv[1]); turn++) {
    for (int size = 0; size < SIZES; size++) {
      for (int pattern = 0; pattern < PATTERNS; pattern++) {
        const double seconds = seconds_a_message(pattern, sizes[size]);
        if (turn == 0 || seconds < best[size][pattern]) best[size][pattern] = seconds;
      }
    }
  }
  for (int size = 0; rank == 0 && size < SIZES; size++)
    printf("%d %.3f %.3f %.3f\n", sizes[size], 1e6 * best[size][PING_PONG], 1e6 * best[size][STREAM], 1e6 * best[size][WINDOWS]);
  free(out);
  free(in);
  MPI_Finalize();
  return 0;
}
