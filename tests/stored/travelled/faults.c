/* The argument names a fault that only one schedule shows. Each prints what led to it. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, size;
static unsigned order;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* The processors need different numbers of instructions for the two kinds. */
static void compute(int kind, int rounds) {
  volatile long value = 12345;
  for (int i = 0; i < rounds; ++i) value = kind % 2 ? value * 3 % 1000003 : value + i;
}

static int fromAnyone(void) {
  MPI_Status status;
  MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
  return status.MPI_SOURCE;
}

static void division(void) {
  if (rank != 0) MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int i = 1; rank == 0 && i < size; ++i) order = order * 10 + fromAnyone();
  if (rank == 0) printf("%u\n", order);
  if (rank == 0) order /= order - 312;
}

static void *worker(void *number) {
  compute((int)(long)number, 5000);
  pthread_mutex_lock(&mutex);
  order = order * 10 + (long)number;
  pthread_mutex_unlock(&mutex);
  return NULL;
}

static void threads(void) {
  pthread_t all[3];
  for (long i = 0; i < 3; ++i) pthread_create(&all[i], NULL, worker, (void *)(i + 1));
  for (int i = 0; i < 3; ++i) pthread_join(all[i], NULL);
  printf("%u\n", order);
  assert(order != 231);
}

static void unset(void) {
  const char *letter = malloc(1);
  assert(*letter >= 0);
}

static void files(void) {
  FILE *file = fopen("flag", rank == 0 ? "w" : "r");
  assert(file != NULL);
  fclose(file);
}

static void farm(void) {
  for (int task = 0; rank != 0 && task < 80; ++task) {
    compute(rank, 500 + task * task * rank % 3000);
    MPI_Ssend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  for (int task = 0; rank == 0 && task < 80 * (size - 1); ++task) order = order * 31 + fromAnyone();
  if (rank == 0) printf("%u\n", order);
  assert(rank != 0);
}

int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (strcmp(argv[1], "division") == 0) division();
  if (strcmp(argv[1], "threads") == 0) threads();
  if (strcmp(argv[1], "unset") == 0) unset();
  if (strcmp(argv[1], "files") == 0) files();
  if (strcmp(argv[1], "farm") == 0) farm();
  return MPI_Finalize();
}
