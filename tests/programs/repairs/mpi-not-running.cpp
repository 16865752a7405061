/* expect: error ranks=2 code=mpi-not-running fix="in a block that ends" */
/* A destructor frees its communicator after the end. */
#include <mpi.h>
struct Grid {
  Grid() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
  ~Grid() { MPI_Comm_free(&comm); } /* <- here */
  MPI_Comm comm;
};
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
#ifdef REPAIRED
  { Grid grid; }
#else
  Grid grid;
#endif
  MPI_Finalize();
}
