/* Each rank stops when its own error is small, and leaves the others waiting in the next reduction. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double error = 1 + 3 * rank, largest;
    int steps = 0;
    do {
        error /= 2;
        steps++;
        MPI_Allreduce(&error, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD); /* <- here */
    } while (error > 0.1);
    if (rank == 0) printf("%d steps, error %.6f\n", steps, largest);
    MPI_Finalize();
    return 0;
}
