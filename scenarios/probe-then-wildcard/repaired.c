/* The receive names the sender that the probe found. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0) {
        for (int i = 1; i < size; i++) {
            int count;
            MPI_Status status;
            MPI_Probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
            MPI_Get_count(&status, MPI_INT, &count);
            int *list = malloc(count * sizeof(int));
            MPI_Recv(list, count, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            free(list);
        }
    } else {
        int *list = calloc(rank, sizeof(int));
        MPI_Send(list, rank, MPI_INT, 0, 0, MPI_COMM_WORLD);
        free(list);
    }
    MPI_Finalize();
    return 0;
}
