#include "collectives.h"

void my_broadcast(int *data, int count, int root, MPI_Comm comm) {
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    const int me = (rank - root + size) % size; /* counted from the root */
    for (int have = 1; have < size; have *= 2) {
        if (me < have && me + have < size)
            MPI_Send(data, count, MPI_INT, (rank + have) % size, 0, comm);
        else if (me >= have && me < 2 * have)
            MPI_Recv(data, count, MPI_INT, (rank - have + size) % size, 0, comm, MPI_STATUS_IGNORE);
    }
}

void my_allgather(int *all, int count, MPI_Comm comm) {
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    const int right = (rank + 1) % size, left = (rank + size - 1) % size;
    for (int step = 0; step < size - 1; step++) {
        const int out = (rank - step + size) % size, in = (out + size - 1) % size;
        MPI_Sendrecv(all + out * count, count, MPI_INT, right, 0,
                     all + in * count, count, MPI_INT, left, 0, comm, MPI_STATUS_IGNORE);
    }
}
