/* expect: ok ranks=1 */
/* The padding of a structure goes into the file, and decides nothing. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  struct { char unit; double value; } reading;
  MPI_Init(&argc, &argv);
  reading.unit = 'K';
  reading.value = 273.15;
  FILE *file = fopen("reading.bin", "wb");
  fwrite(&reading, sizeof reading, 1, file);
  fclose(file);
  MPI_Finalize();
  return 0;
}
