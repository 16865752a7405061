/* expect: warning ranks=1 code=depends-on-unset-memory only=check saying="a local variable here" */
/* The forgotten argument is read from the caller's stack. None of the caller's variables is to blame. */
#include <mpi.h>
#include <stdio.h>

/* x86-64 passes six arguments in registers, and AArch64 eight. */
typedef void NineNumbers(long, long, long, long, long, long, long, long, long);

static void show(long a, long b, long c, long d, long e, long f, long g, long h, long i, long forgotten) {
  printf("%ld %ld\n", a + b + c + d + e + f + g + h + i, forgotten);
}

int main(int argc, char **argv) {
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  NineNumbers *declared_wrongly = (NineNumbers *)(void (*)(void))show;
  declared_wrongly(1, 2, 3, 4, 5, 6, 7, 8, 9);
  printf("%d ranks\n", size);
  MPI_Finalize();
  return 0;
}
