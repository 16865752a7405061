/* The first argument picks a behaviour; a second is its count. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, size;

static void printVariables(char** names) {
  printf("%d:", rank);
  for (; *names; ++names) printf(" %s", getenv(*names) ? getenv(*names) : "unset");
  puts("");
}

static void printHost(void) {
  char name[MPI_MAX_PROCESSOR_NAME];
  int length;
  MPI_Get_processor_name(name, &length);
  for (int turn = 0; turn < size; ++turn) {
    if (turn == rank) printf("%s\n", name);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

static void shift(long rounds) {
  for (long round = 0; round != rounds; ++round) {
    MPI_Sendrecv_replace(&round, 1, MPI_LONG, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

static void fillMemory(long mebibytes) {
  for (long done = 0; done < mebibytes; ++done) *(volatile char*)malloc(1 << 20) = 1;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const char* wanted = argv[1];
  const long count = argc > 2 ? atol(argv[2]) : 1;
  if (!strcmp(wanted, "variables")) printVariables(argv + 2);
  if (!strcmp(wanted, "host")) printHost();
  if (!strcmp(wanted, "shift")) shift(count);
  if (!strcmp(wanted, "memory")) fillMemory(count);
  if (!strcmp(wanted, "impossible-memory")) puts(malloc((size_t)1 << 50) ? "given" : "denied");
  if (!strcmp(wanted, "shell")) system(argv[2]);
  if (!strcmp(wanted, "errors")) fprintf(stderr, "one\ntwo\n");
  if (!strcmp(wanted, "unset")) {
    unsetenv("PMI_RANK");
    printVariables(argv + 2);
  }
  if (!strcmp(wanted, "lines")) {
    for (long line = 0; line != count; ++line) printf("line %ld\n", line);
  }
  if (!strcmp(wanted, "file")) {
    FILE* file = fopen("data", "w");
    for (long line = 0; line != count; ++line) fputs("a line of the file\n", file);
    MPI_Barrier(MPI_COMM_WORLD);
    fclose(file);
  }
  /* `check` shows the output of a faulty schedule only. */
  if (getenv("THEN_HANG")) MPI_Probe(0, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
