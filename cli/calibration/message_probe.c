/* Times messages between two ranks of one machine, for `mpisim calibrate`, which builds it with a real MPI.
   For each size it prints the least seconds seen for: a message one way, a message in a stream, a send whose
   receive is waiting, and a receive whose message is waiting. Usage: message_probe SECONDS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SMALLEST = 8, SIZES = 21, LARGEST = SMALLEST << (SIZES - 1) };
enum { ONE_WAY, STREAM, SEND, RECEIVE, FIGURES };
enum { FEWEST_CALM_PASSES = 3, PATIENCE = 5 };

static int rank;
static char *out, *in;

static void give(int bytes) { MPI_Send(out, bytes, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD); }
static void take(int bytes) { MPI_Recv(in, bytes, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }

/* Rank 0's seconds for each message, or each round trip. A batch that other programs hold up is cut short,
   by a mark in its last message. */
static double batch(int bytes, int answered) {
  const int most = bytes <= 4096 ? 1024 >> 2 * answered : bytes <= 1 << 20 ? (4 << 20) / bytes : 2 - answered;
  int count = 0, last = 0;
  out[0] = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  while (!last) {
    if (rank == 0) {
      last = ++count == most || (count % 16 == 0 && MPI_Wtime() - start > 5e-3);
      if (last) out[0] = 1;
      give(bytes);
      if (answered || last) take(answered ? bytes : 0);
    } else {
      take(bytes);
      last = in[0];
      if (answered || last) give(answered ? bytes : 0);
    }
  }
  return rank == 0 ? (MPI_Wtime() - start) / count : 0;
}

/* Rank 0's seconds in one call, made so late that the other side is ready. */
static double late_call(int bytes, int sends, double one_way) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    sends ? take(bytes) : give(bytes);
    return 0;
  }
  const double ready = MPI_Wtime() + (one_way < 1e-3 ? 3 * one_way : 3e-3);
  while (MPI_Wtime() < ready) continue;
  const double before = MPI_Wtime(), start = MPI_Wtime();
  sends ? give(bytes) : take(bytes);
  const double spent = MPI_Wtime() - start - (start - before);
  return spent > 0 ? spent : 0;
}

/* Whether both ranks have had a core nearly all the time since the last call. */
static int was_calm(void) {
  static double last_time, last_used;
  const double time = MPI_Wtime(), used = (double)clock() / CLOCKS_PER_SEC;
  int calm = used - last_used >= 0.9 * (time - last_time) - 2e-6;
  last_time = time;
  last_used = used;
  MPI_Allreduce(MPI_IN_PLACE, &calm, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  return calm;
}

static void keep_least(double *least, double seconds) {
  if (*least == 0 || (seconds > 0 && seconds < *least)) *least = seconds;
}

static int two_ranks_share_a_machine(void) {
  int size, local_size;
  MPI_Comm local;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local);
  MPI_Comm_size(local, &local_size);
  MPI_Comm_free(&local);
  return size == 2 && local_size == 2;
}

int main(int argc, char **argv) {
  static double least[SIZES][FIGURES];
  static int calm_passes[SIZES][STREAM + 1];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!two_ranks_share_a_machine()) {
    fputs("it did not start two ranks on this machine; mpicc and mpiexec must belong to one MPI\n", stderr);
    MPI_Finalize();
    return 1;
  }
  out = memset(malloc(LARGEST), 1, LARGEST);
  in = memset(malloc(LARGEST), 1, LARGEST);

  /* Many passes over all sizes, so that a busy moment spoils none for good. */
  const double start = MPI_Wtime(), seconds = atof(argv[1]);
  int unsure = 0;
  for (int pass = 1, again = 1; again; ++pass) {
    unsure = 0;
    for (int index = 0; index < SIZES; ++index) {
      const int bytes = SMALLEST << index;
      double *figures = least[index];
      for (int figure = ONE_WAY; figure <= STREAM; ++figure) {
        was_calm();
        keep_least(&figures[figure], figure == ONE_WAY ? batch(bytes, 1) / 2 : batch(bytes, 0));
        calm_passes[index][figure] += was_calm();
        unsure |= calm_passes[index][figure] < (pass < FEWEST_CALM_PASSES ? pass : FEWEST_CALM_PASSES);
      }
      keep_least(&figures[SEND], late_call(bytes, 1, figures[ONE_WAY]));
      keep_least(&figures[RECEIVE], late_call(bytes, 0, figures[ONE_WAY]));
    }
    again = MPI_Wtime() - start < (unsure ? PATIENCE : 1) * seconds;
    MPI_Bcast(&again, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
  if (rank == 0 && unsure) puts("The two ranks seldom had a core each; try again when the machine is quiet.");
  for (int index = 0; rank == 0 && !unsure && index < SIZES; ++index) {
    const double *figures = least[index];
    printf("measured %d %g %g %g %g\n", SMALLEST << index, figures[ONE_WAY], figures[STREAM], figures[SEND],
           figures[RECEIVE]);
  }
  free(out);
  free(in);
  MPI_Finalize();
  return 0;
}
