/* Every rank draws a ticket from a counter in rank 0's memory. No two may get the same. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static int draw(MPI_Win window) {
    /* TODO: another rank can get in between the read and the write. */
    int ticket, next;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Get(&ticket, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_unlock(0, window);

    next = ticket + 1;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Put(&next, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_unlock(0, window);
    return ticket;
}

int main(int argc, char **argv) {
    int rank, *counter;
    MPI_Win window;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
    *counter = 0;
    MPI_Win_unlock(rank, window);
    MPI_Barrier(MPI_COMM_WORLD); /* nobody draws before the counter is set */

    usleep(1000 * rank); /* the ranks come by at different times */
    printf("ticket %d\n", draw(window));

    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
