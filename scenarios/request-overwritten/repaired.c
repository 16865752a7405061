/* There is a request for each send, and all are waited for. */
#include <mpi.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int value = 7;
    if (rank == 0) {
        MPI_Request requests[size - 1];
        for (int r = 1; r < size; r++)
            MPI_Isend(&value, 1, MPI_INT, r, 0, MPI_COMM_WORLD, &requests[r - 1]);
        MPI_Waitall(size - 1, requests, MPI_STATUSES_IGNORE);
    } else {
        MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
