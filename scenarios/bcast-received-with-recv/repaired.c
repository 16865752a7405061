/* The workers call MPI_Bcast too. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size, steps = 0, answer = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0) {
        steps = 12;
        MPI_Bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);
        for (int r = 1; r < size; r++) {
            MPI_Recv(&answer, 1, MPI_INT, r, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            printf("worker %d answered %d\n", r, answer);
        }
    } else {
        MPI_Bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);
        answer = steps * rank;
        MPI_Send(&answer, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
