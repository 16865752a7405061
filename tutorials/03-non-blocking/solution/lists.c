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

    MPI_Request request;
    MPI_Isend(mine, length, MPI_INT, right, 0, MPI_COMM_WORLD, &request);

    int count = 0;
    MPI_Status status;
    MPI_Probe(left, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    int *theirs = malloc(count * sizeof(int));
    MPI_Recv(theirs, count, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    printf("rank %d got", rank);
    for (int i = 0; i < count; i++) printf(" %d", theirs[i]);
    printf("\n");

    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(mine);
    free(theirs);
    MPI_Finalize();
    return 0;
}
