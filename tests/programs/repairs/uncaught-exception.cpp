/* expect: crash ranks=2 code=uncaught-exception fix="Remove the cause" */
/* A missing argument is converted to a number. */
#include <mpi.h>
#include <cstdio>
#include <string>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#ifdef REPAIRED
  const std::string steps = argc > 1 ? argv[1] : "10";
#else
  const std::string steps = argc > 1 ? argv[1] : "";
#endif
  std::printf("%d steps\n", std::stoi(steps)); /* <- here */
  MPI_Finalize();
}
