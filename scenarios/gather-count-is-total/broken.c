/* The receive count of MPI_Gather is given as the total, but it is the count from each rank. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int mine[2] = {rank, 10 * rank}, all[64];
    MPI_Gather(mine, 2, MPI_INT, all, 2 * size, MPI_INT, 0, MPI_COMM_WORLD); /* <- here */
    if (rank == 0) printf("last %d\n", all[2 * size - 1]);
    MPI_Finalize();
    return 0;
}
