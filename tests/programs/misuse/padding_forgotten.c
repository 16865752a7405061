/* expect: error ranks=1 code=wrong-buffer-type only=check */
/* The double is at offset 8, not right after the int. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  struct Particle {
    int id;
    double mass;
  } *particle = calloc(1, sizeof *particle);
  MPI_Datatype type;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, sizeof(int)}, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE},
                         &type);
  MPI_Type_commit(&type);
  MPI_Bcast(particle, 1, type, 0, MPI_COMM_WORLD); /* <- here */
  MPI_Type_free(&type);
  MPI_Finalize();
  return 0;
}
