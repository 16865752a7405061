/* Every rank puts its value at the same place of the window in one epoch. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int slots[8] = {0};
    MPI_Win window;
    MPI_Win_create(slots, sizeof slots, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    if (rank != 0) MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, window); /* <- here */
    MPI_Win_fence(0, window);
    if (rank == 0) printf("last slot %d\n", slots[size - 1]);
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
