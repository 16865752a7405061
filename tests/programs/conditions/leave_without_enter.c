/* expect: error ranks=1 code=invalid-argument only=check saying="section 2, which rank 0 is not in" */
#include <mpisim.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  mpisim_enter(1);
  mpisim_leave(2); /* <- here */
  return MPI_Finalize();
}
