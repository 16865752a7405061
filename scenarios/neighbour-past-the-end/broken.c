/* The last rank sends to a right neighbour that does not exist. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int halo = -1;
    const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    const int right = rank + 1;
    MPI_Sendrecv(&rank, 1, MPI_INT, right, 0, &halo, 1, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* <- here */
    if (rank == size - 1) printf("halo %d\n", halo);
    MPI_Finalize();
    return 0;
}
