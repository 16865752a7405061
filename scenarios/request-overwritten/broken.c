/* Every MPI_Isend writes its request to the same variable, so only the last is waited for. */
#include <mpi.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int value = 7;
    if (rank == 0) {
        MPI_Request request;
        for (int r = 1; r < size; r++)
            MPI_Isend(&value, 1, MPI_INT, r, 0, MPI_COMM_WORLD, &request); /* <- here */
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
