/* The manager tells only the workers that had a job to stop, so a spare one polls for ever. */
#include <mpi.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int jobs = 2, stop = -1;
    if (rank == 0) {
        for (int job = 0; job < jobs; job++) MPI_Send(&job, 1, MPI_INT, job + 1, 0, MPI_COMM_WORLD);
        for (int r = 1; r <= jobs && r < size; r++) MPI_Send(&stop, 1, MPI_INT, r, 0, MPI_COMM_WORLD);
    } else {
        int job = 0, arrived;
        while (job != stop) {
            MPI_Iprobe(0, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE); /* <- here */
            if (arrived) MPI_Recv(&job, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
    MPI_Finalize();
    return 0;
}
