#include <mpi.h>

/* Afterwards, every rank's `data` holds the `count` numbers of the root's. */
void my_broadcast(int *data, int count, int root, MPI_Comm comm);

/* `all` has a block of `count` numbers for each rank, and each rank has filled in its own.
   Afterwards, every rank has all blocks. */
void my_allgather(int *all, int count, MPI_Comm comm);
