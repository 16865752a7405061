/* Prints an address of every kind. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

extern char **environ;
int global;

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  printf("%p %p %p %p\n", (void *)argv, (void *)argv[1], (void *)environ, (void *)environ[0]);
  setenv("ANOTHER", "variable", 1);
  printf("%p %p %p %p %p %p\n", (void *)&argc, (void *)&global, (void *)main, "constant", malloc(600), malloc(1 << 20));
  MPI_Finalize();
  return 0;
}
