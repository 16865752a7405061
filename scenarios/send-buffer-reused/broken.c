/* One variable is refilled for the next MPI_Isend while the last one may still be reading it. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        int job;
        MPI_Request requests[2];
        for (int i = 0; i < 2; i++) {
            job = 100 + i;
            MPI_Isend(&job, 1, MPI_INT, i + 1, 0, MPI_COMM_WORLD, &requests[i]); /* <- here */
        }
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    } else {
        int job;
        MPI_Recv(&job, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("rank %d got job %d\n", rank, job);
    }
    MPI_Finalize();
    return 0;
}
