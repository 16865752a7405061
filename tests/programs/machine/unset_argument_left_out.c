/* expect: warning ranks=1 code=depends-on-unset-memory only=check saying="a local variable here" */
/* The forgotten argument is read from the caller's stack. None of the caller's variables is to blame. */
#include <mpi.h>
#include <stdio.h>

typedef void SevenNumbers(long, long, long, long, long, long, long);

static void show(long a, long b, long c, long d, long e, long f, long g, long forgotten) {
  printf("%ld %ld\n", a + b + c + d + e + f + g, forgotten);
}

int main(int argc, char **argv) {
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  SevenNumbers *declared_wrongly = (SevenNumbers *)(void (*)(void))show;
  declared_wrongly(1, 2, 3, 4, 5, 6, 7);
  printf("%d ranks\n", size);
  MPI_Finalize();
  return 0;
}
