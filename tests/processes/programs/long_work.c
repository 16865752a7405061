// Ranks that compute for long, and between their computations do what the argument names.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static double work(long turns) {
  enum { kLength = 50000 };
  double *cells = calloc(kLength, sizeof *cells), sum = 0;
  for (long i = 0; i < turns; i++) sum += cells[i * 7 % kLength] += 1.0 / (i + 1);
  free(cells);
  return sum;
}

// Doing any of these twice would show.
static void keep_record(const char *way) {
  int runs = 0;
  FILE *file = fopen("log.txt", "r");
  if (fscanf(file, "%d", &runs) != 1) runs = 0;
  fclose(file);
  if (strcmp(way, "anew") == 0) runs += mkdir("results", 0777) != 0 || !fopen("results/first", "wx") ? 100 : 0;
  file = fopen("log.txt", strcmp(way, "append") == 0 ? "a" : strcmp(way, "update") == 0 ? "r+" : "w");
  fprintf(file, "%d", runs + 1);
  fclose(file);
}

int main(int argc, char **argv) {
  int rank, size, token = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const char *errand = argv[1];
  if (strcmp(errand, "input") == 0 && rank == 0 && scanf("%d", &token) != 1) return 1;
  if (rank == 0 && argc > 2) keep_record(argv[2]);
  for (int round = 0; round < 3; round++) {
    MPI_Request request;
    MPI_Status status;
    int got, done = 0;
    double sum = work(3000000L * (1 + (rank + round) % 3));
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
    sum += work(1000000);
    if (round == 2 && rank == 1) {
      if (strcmp(errand, "crash") == 0) *(volatile int *)0 = 1;
      if (strcmp(errand, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 3);
      if (strcmp(errand, "exit") == 0) exit(0);
      if (strcmp(errand, "deadlock") == 0) MPI_Barrier(MPI_COMM_WORLD);
      if (strcmp(errand, "spin") == 0) work(1L << 60);
      if (strcmp(errand, "fork") == 0 && system("echo from a child") != 0) return 1;
    }
    if (strcmp(errand, "file") == 0 && round > 0) {
      FILE *log = fopen("log.txt", "a");
      fprintf(log, "%d\n", rank);
      fclose(log);
    }
    MPI_Send(&token, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
    while (strcmp(errand, "poll") == 0 && !done) {
      sum += work(300000);
      MPI_Test(&request, &done, &status);
    }
    if (!done) MPI_Wait(&request, &status);
    printf("%d got %d from %d at %.12f: %g, %d\n", rank, got, status.MPI_SOURCE, MPI_Wtime(), sum, rand());
  }
  for (int i = 0; strcmp(errand, "chatter") == 0 && i < 100000; i++) MPI_Barrier(MPI_COMM_WORLD);
  printf("%d ends at %ld\n", rank, (long)time(NULL));
  MPI_Finalize();
}
