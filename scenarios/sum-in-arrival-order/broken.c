/* Floating-point addition is not associative, so the sum depends on who arrives first. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const double terms[] = {0, 1e16, 1, -1e16};
    double term = terms[rank], sum = 0;
    if (rank == 0) {
        for (int i = 1; i < 4; i++) {
            MPI_Recv(&term, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            sum += term;
        }
        printf("sum %g\n", sum);
    } else {
        MPI_Send(&term, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
