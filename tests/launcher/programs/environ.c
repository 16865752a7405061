#include <mpi.h>
#include <stdio.h>
#include <string.h>

extern char** environ;

int main(void) {
  for (char** entry = environ; *entry; ++entry) {
    if (!strncmp(*entry, "PMI_RANK=", 9)) puts(*entry);
  }
  MPI_Init(NULL, NULL);
  MPI_Probe(0, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
