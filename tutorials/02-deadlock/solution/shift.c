/* Every rank hands a block of numbers to its right neighbour in a ring. */
#include <mpi.h>
#include <stdio.h>

enum { COUNT = 50000 };
static int mine[COUNT], theirs[COUNT];

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int right = (rank + 1) % size, left = (rank + size - 1) % size;
    mine[0] = 10 * rank;

    /* Odd ranks receive first, so the even ones' sends find a partner at once. */
    if (rank % 2 == 0) MPI_Ssend(mine, COUNT, MPI_INT, right, 0, MPI_COMM_WORLD);
    MPI_Recv(theirs, COUNT, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank % 2 == 1) MPI_Ssend(mine, COUNT, MPI_INT, right, 0, MPI_COMM_WORLD);

    printf("rank %d got %d\n", rank, theirs[0]);
    MPI_Finalize();
    return 0;
}
