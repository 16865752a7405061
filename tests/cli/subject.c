/* The program that the command's tests launch. Its first argument picks what it does. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static int rank, size;

/* Rank 0 hears from all others, and gets the order as the digits of a number, the first one lowest. */
static unsigned long long gather_in_any_order(void) {
  unsigned long long order = 0;
  if (rank != 0) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int i = 0; rank == 0 && i < size - 1; ++i) {
    int sender;
    MPI_Recv(&sender, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    order |= (unsigned long long)sender << (4 * i);
  }
  return order;
}

static void race(void) {
  const int first = gather_in_any_order() % 16;
  int number = 0;
  if (rank != 0 || scanf("%d", &number) != 1) return;
  printf("read %d, first from %d\n", number, first);
  assert(first == 1);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const char* task = argv[1];
  if (strcmp(task, "hello") == 0) printf("hello %s from %d\n", getenv("WHO"), rank);
  if (strcmp(task, "race") == 0) race();
  if (strcmp(task, "orders") == 0) gather_in_any_order();
  if (strcmp(task, "vanish") == 0 && gather_in_any_order() % 16 == 2) {
    memset((char*)getauxval(AT_RANDOM) - 65536, 0xff, 65536); /* the engine's stack */
  }
  if (strcmp(task, "addresses") == 0)
    printf("%p %p %p %p\n", (void*)&rank, (void*)&argc, malloc(8), (void*)task);
  if (strcmp(task, "echo") == 0) {
    for (int i = 2; i < argc; ++i) printf("<%s>", argv[i]);
  }
  if (strcmp(task, "leak") == 0) {
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  }
  MPI_Finalize();
  return strcmp(task, "status") == 0 && rank == 1 ? 7 : 0;
}
