/* Every rank hands a number to its right neighbour in a ring. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int right = (rank + 1) % size, left = (rank + size - 1) % size;
    int mine = 10 * rank, theirs;

    /* TODO: order the calls so that the ranks do not all wait. */
    MPI_Ssend(&mine, 1, MPI_INT, right, 0, MPI_COMM_WORLD);
    MPI_Recv(&theirs, 1, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    printf("rank %d got %d\n", rank, theirs);
    MPI_Finalize();
    return 0;
}
