/* expect: error ranks=1 code=wrong-buffer-type only=check */
/* The datatype leaves out the last member and is not resized, so it strides wrongly through an array. */
#include <mpi.h>

int main(int argc, char **argv) {
  struct {
    int id;
    float mass;
    double cache;
  } bodies[3] = {{0}};
  MPI_Datatype type;
  MPI_Init(&argc, &argv);
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_FLOAT}, &type);
  MPI_Type_commit(&type);
  MPI_Bcast(bodies, 3, type, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Type_free(&type);
  MPI_Finalize();
  return 0;
}
