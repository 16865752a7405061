/* Two pending receives write to the same variable. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        int part;
        MPI_Request requests[2];
        for (int i = 0; i < 2; i++)
            MPI_Irecv(&part, 1, MPI_INT, i + 1, 0, MPI_COMM_WORLD, &requests[i]); /* <- here */
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        printf("last part %d\n", part);
    } else {
        MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
