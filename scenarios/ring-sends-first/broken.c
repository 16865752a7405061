/* Every rank sends round the ring before it receives, which finishes only if the library buffers a send. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size, incoming = -1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int next = (rank + 1) % size, prev = (rank + size - 1) % size;
    MPI_Send(&rank, 1, MPI_INT, next, 0, MPI_COMM_WORLD); /* <- here */
    MPI_Recv(&incoming, 1, MPI_INT, prev, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("rank %d heard from %d\n", rank, incoming);
    MPI_Finalize();
    return 0;
}
