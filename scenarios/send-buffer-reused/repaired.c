/* Each pending send has a buffer of its own. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        int jobs[2];
        MPI_Request requests[2];
        for (int i = 0; i < 2; i++) {
            jobs[i] = 100 + i;
            MPI_Isend(&jobs[i], 1, MPI_INT, i + 1, 0, MPI_COMM_WORLD, &requests[i]);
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
