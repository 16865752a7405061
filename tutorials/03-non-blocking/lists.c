/* Every rank sends a list to its right neighbour, which does not know how long it is. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int right = (rank + 1) % size, left = (rank + size - 1) % size;

    const int length = 1 + 7 * (rank + 1) % 5;
    int *mine = malloc(length * sizeof(int));
    for (int i = 0; i < length; i++) mine[i] = 10 * rank + i;

    /* TODO: start sending `mine` to the right. */

    int count = 0;
    /* TODO: set `count` to the length of the list that comes from the left. */
    int *theirs = malloc(count * sizeof(int));
    /* TODO: receive it. */

    printf("rank %d got", rank);
    for (int i = 0; i < count; i++) printf(" %d", theirs[i]);
    printf("\n");

    /* TODO: something must happen before `mine` may be freed. */
    free(mine);
    free(theirs);
    MPI_Finalize();
    return 0;
}
