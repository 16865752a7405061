/* Each rank writes into its right neighbour's memory, and then reads its left neighbour's.
   With the argument "hasty", it leaves out the fence between the two. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int right = (rank + 1) % size, left = (rank + size - 1) % size;

    int mailbox = -1, letter = 10 * rank, peeked;
    MPI_Win window;
    MPI_Win_create(&mailbox, sizeof mailbox, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);

    MPI_Win_fence(0, window);
    MPI_Put(&letter, 1, MPI_INT, right, 0, 1, MPI_INT, window);
    if (argc == 1) MPI_Win_fence(0, window);
    MPI_Get(&peeked, 1, MPI_INT, left, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);

    printf("rank %d holds %d, and its left neighbour %d\n", rank, mailbox, peeked);
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
