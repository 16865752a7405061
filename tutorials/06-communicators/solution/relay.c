#include "relay.h"

#include <mpi.h>
#include <stdio.h>

static MPI_Comm workers;
static int passes;

static int finish(MPI_Comm self, int key, void *value, void *extra) {
    int rank, total;
    MPI_Comm_rank(workers, &rank);
    MPI_Reduce(&passes, &total, 1, MPI_INT, MPI_SUM, 0, workers);
    if (rank == 0) printf("relay: %d passes\n", total);
    return MPI_Comm_free(&workers);
}

void relay_start(void) {
    const int manager = 0;
    MPI_Group everyone, others;
    MPI_Comm_group(MPI_COMM_WORLD, &everyone);
    MPI_Group_excl(everyone, 1, &manager, &others);
    MPI_Comm_create(MPI_COMM_WORLD, others, &workers);
    MPI_Group_free(&others);
    MPI_Group_free(&everyone);
    if (workers == MPI_COMM_NULL) return;

    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
}

int relay_pass(int value) {
    int rank, size, result;
    MPI_Comm_rank(workers, &rank);
    MPI_Comm_size(workers, &size);
    const int next = (rank + 1) % size, before = (rank + size - 1) % size;
    MPI_Sendrecv(&value, 1, MPI_INT, next, 7, &result, 1, MPI_INT, before, 7, workers, MPI_STATUS_IGNORE);
    passes++;
    return result;
}
