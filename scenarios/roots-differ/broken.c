/* Only the rank that found the answer knows that it is the root of the broadcast. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int found = rank == 2;
    int answer = found ? 42 : 0;
    int root = found ? rank : 0;
    MPI_Bcast(&answer, 1, MPI_INT, root, MPI_COMM_WORLD); /* <- here */
    if (rank == 1) printf("answer %d\n", answer);
    MPI_Finalize();
    return 0;
}
