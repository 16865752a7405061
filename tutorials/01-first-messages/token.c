/* A token travels once round all ranks, and each rank adds its own number to it. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int token = 0;
    if (rank == 0) {
        token = 100;
        /* TODO: send the token to rank 1, and receive it from the last rank. */
        printf("the token came back as %d\n", token);
    } else {
        /* TODO: receive the token from the rank before this one. */
        printf("rank %d got %d\n", rank, token);
        /* TODO: add this rank's number, and send the token on. */
    }
    MPI_Finalize();
    return 0;
}
