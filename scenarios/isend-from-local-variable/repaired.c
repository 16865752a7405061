/* The caller owns the buffers, and keeps them until the sends are complete. */
#include <mpi.h>
#include <stdio.h>

static void announce_offset(int dest, long *offset, MPI_Request *req) {
    *offset = 4096L * dest;
    MPI_Isend(offset, 1, MPI_LONG, dest, 0, MPI_COMM_WORLD, req);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        long offsets[2];
        MPI_Request req[2];
        MPI_Status st[2];
        for (int dest = 1; dest <= 2; dest++)
            announce_offset(dest, &offsets[dest - 1], &req[dest - 1]);
        MPI_Waitall(2, req, st);
    } else {
        long offset;
        MPI_Recv(&offset, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("rank %d writes at %ld\n", rank, offset);
    }
    MPI_Finalize();
    return 0;
}
