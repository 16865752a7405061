/* The datatype says what the array holds. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank;
    double bounds[4] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        for (int i = 0; i < 4; i++) bounds[i] = i + 0.5;
    MPI_Bcast(bounds, 4, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (rank == 1) printf("last bound %g, wanted 3.5\n", bounds[3]);
    MPI_Finalize();
    return 0;
}
