/* An application that uses the library while it waits for an order of its own. */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>

#include "relay.h"

int main(int argc, char **argv) {
    int rank, size, order = 999;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    relay_start();

    if (rank == 0) {
        for (int r = 1; r < size; r++) MPI_Send(&order, 1, MPI_INT, r, 0, MPI_COMM_WORLD);
    } else {
        MPI_Request request;
        MPI_Irecv(&order, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
        printf("rank %d got %d\n", rank, relay_pass(10 * rank));
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        assert(order == 999);
    }
    MPI_Finalize();
    return 0;
}
