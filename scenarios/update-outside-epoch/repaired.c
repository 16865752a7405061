/* A first fence opens the epoch that the second one closes. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, tally = 0, vote = 1;
    MPI_Win win;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&tally, sizeof tally, sizeof tally, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (rank != 0)
        MPI_Accumulate(&vote, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    if (rank == 0) printf("%d votes\n", tally);
    MPI_Win_free(&win);
    MPI_Finalize();
    return 0;
}
