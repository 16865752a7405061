/* A helper that hides an MPI_Allreduce is called by rank 0 alone while the others wait for its next order. */
#include <mpi.h>
#include <stdio.h>

static int cells_everywhere(int mine) {
    int total = 0;
    MPI_Allreduce(&mine, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* <- here */
    return total;
}

int main(int argc, char **argv) {
    int rank, size, order = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0) {
        printf("mesh has %d cells\n", cells_everywhere(100));
        for (int r = 1; r < size; r++)
            MPI_Send(&order, 1, MPI_INT, r, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(&order, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
