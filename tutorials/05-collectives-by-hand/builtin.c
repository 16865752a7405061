#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int factor = rank == 0 ? 10 : 0;
    MPI_Bcast(&factor, 1, MPI_INT, 0, MPI_COMM_WORLD);

    int mine = factor * rank, sum = 0, all[size];
    MPI_Reduce(&mine, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Allgather(&mine, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD);

    printf("rank %d: factor %d, sum %d, last %d\n", rank, factor, sum, all[size - 1]);
    MPI_Finalize();
    return 0;
}
