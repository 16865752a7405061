/* expect: error ranks=2 code=wrong-buffer-type only=check saying="extent of 16 bytes" fix="MPI_Type_create_resized" */
/* The datatype leaves out the last member. */
#include <mpi.h>
#include <stddef.h>
struct probe { double depth; int cell; double scratch; };
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int lengths[] = {1, 1};
  MPI_Aint offsets[] = {offsetof(struct probe, depth), offsetof(struct probe, cell)};
  MPI_Datatype members[] = {MPI_DOUBLE, MPI_INT}, type;
  MPI_Type_create_struct(2, lengths, offsets, members, &type);
#ifdef REPAIRED
  MPI_Datatype tight = type;
  MPI_Type_create_resized(tight, 0, sizeof(struct probe), &type);
  MPI_Type_free(&tight);
#endif
  MPI_Type_commit(&type);
  struct probe probes[4] = {0};
  MPI_Bcast(probes, 4, type, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Type_free(&type);
  MPI_Finalize();
}
