/* Rank 0 sends rank 1 100,000 numbers, in messages of the length that the argument gives. */
#include <mpi.h>
#include <stdlib.h>

enum { COUNT = 100000 };
static double numbers[COUNT];

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int length = argc > 1 ? atoi(argv[1]) : 1;
    for (int i = 0; i + length <= COUNT; i += length) {
        if (rank == 0) MPI_Send(&numbers[i], length, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        if (rank == 1) MPI_Recv(&numbers[i], length, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
