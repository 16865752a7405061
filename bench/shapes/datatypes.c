/* Passes a matrix column round the ranks as a derived datatype. Usage: datatypes STEPS ROWS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 4 };

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int steps = atoi(argv[1]), rows = atoi(argv[2]);
  long(*out)[COLUMNS] = calloc(rows, sizeof *out), (*in)[COLUMNS] = calloc(rows, sizeof *in), result = 0;
  for (int step = 0; step < steps; step++) {
    MPI_Datatype column;
    MPI_Type_vector(rows, 1, COLUMNS, MPI_LONG, &column);
    MPI_Type_commit(&column);
    out[rows - 1][0] = rank + step;
    MPI_Sendrecv(out, 1, column, (rank + 1) % size, 0, in, 1, column, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    result += in[rows - 1][0];
    MPI_Type_free(&column);
  }
  free(out);
  free(in);
  if (rank == 0) printf("result %ld time %.6g\n", result, MPI_Wtime());
  MPI_Finalize();
  return 0;
}
