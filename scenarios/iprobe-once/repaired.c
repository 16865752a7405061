/* Probing until it succeeds is sure to see the message. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv) {
    int rank, note = 7;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        MPI_Request req;
        MPI_Isend(&note, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &req);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Wait(&req, MPI_STATUS_IGNORE);
    } else {
        int arrived = 0;
        MPI_Barrier(MPI_COMM_WORLD);
        while (!arrived) MPI_Iprobe(0, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
        assert(arrived);
        MPI_Recv(&note, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
