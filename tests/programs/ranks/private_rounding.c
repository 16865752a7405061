/* expect: ok ranks=2 */
/* A rank's rounding mode and exception flags outlast a switch, and reach no other rank. */
#include <assert.h>
#include <fenv.h>
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  volatile double zero = 0, three = 3;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const volatile double nearest = 1 / three;
  if (rank == 0) {
    fesetround(FE_UPWARD);
    zero = 1 / zero;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  assert(fegetround() == (rank == 0 ? FE_UPWARD : FE_TONEAREST));
  assert((1 / three > nearest) == (rank == 0));
  assert((fetestexcept(FE_DIVBYZERO) != 0) == (rank == 0));
  MPI_Finalize();
  return 0;
}
