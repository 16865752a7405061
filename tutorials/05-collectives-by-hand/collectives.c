#include "collectives.h"

void my_broadcast(int *data, int count, int root, MPI_Comm comm) {
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    /* TODO: this is right, but slow. Make it a tree. */
    if (rank != root) {
        MPI_Recv(data, count, MPI_INT, root, 0, comm, MPI_STATUS_IGNORE);
        return;
    }
    for (int r = 0; r < size; r++)
        if (r != root) MPI_Send(data, count, MPI_INT, r, 0, comm);
}

void my_allgather(int *all, int count, MPI_Comm comm) {
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    /* TODO: pass the blocks round a ring, in size - 1 steps. */
}
