#include "relay.h"

#include <mpi.h>
#include <stdio.h>

static MPI_Comm workers = MPI_COMM_WORLD;
static int passes;

void relay_start(void) {
    /* TODO: make `workers` a communicator of all ranks but 0. */
    /* TODO: have MPI_Finalize print "relay: N passes" on the first worker, and free `workers`. */
}

int relay_pass(int value) {
    int rank, size, result;
    MPI_Comm_rank(workers, &rank);
    MPI_Comm_size(workers, &size);
    /* TODO: once rank 0 is left out, this is a plain ring. */
    const int next = rank + 1 < size ? rank + 1 : 1, before = rank > 1 ? rank - 1 : size - 1;
    MPI_Sendrecv(&value, 1, MPI_INT, next, 7, &result, 1, MPI_INT, before, 7, workers, MPI_STATUS_IGNORE);
    passes++;
    return result;
}
