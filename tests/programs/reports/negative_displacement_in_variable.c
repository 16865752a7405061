/* expect: error ranks=2 code=buffer-too-small only=check saying="displacement for rank 1 is -2" */
/* The repaired version passes the middle of the array, from where a negative displacement is right. */
#include <mpi.h>
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int counts[2] = {2, 2}, starts[2] = {0, -2}, part[2], whole[4] = {1, 2, 3, 4};
#ifdef REPAIRED
  MPI_Scatterv(whole + 2, counts, starts, MPI_INT, part, 2, MPI_INT, 0, MPI_COMM_WORLD);
#else
  MPI_Scatterv(whole, counts, starts, MPI_INT, part, 2, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
#endif
  MPI_Finalize();
}
